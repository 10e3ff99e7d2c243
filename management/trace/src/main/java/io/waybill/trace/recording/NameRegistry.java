package io.waybill.trace.recording;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongObjectHashMap;
import io.waybill.core.message.Destination;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.trace.fact.Actor;
import io.waybill.trace.fact.BacklogRef;
import io.waybill.trace.fact.TracedHeaders;
import io.waybill.trace.history.HistoryReader;
import io.waybill.trace.history.HistorySnapshot;
import io.waybill.trace.history.IndexKeys;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Who and what the log's numbers stand for. It holds the actors and backlogs that exist, and the last few that have gone,
 * since records can still name those. For any other it asks the history, and failing that calls it unknown.
 */
final class NameRegistry {

    private static final int MAX_GONE = 1024;
    private static final String UNKNOWN = "(unknown)";

    private final Supplier<HistorySnapshot> history;
    private final LongObjectHashMap<@Nullable Actor> actors = new LongObjectHashMap<>();
    private final IntObjectHashMap<@Nullable BacklogRef> backlogs = new IntObjectHashMap<>();
    private final Queue<Object> gone = new ArrayDeque<>();

    NameRegistry(List<BacklogRef> existing, Supplier<HistorySnapshot> history) {
        this.history = history;
        existing.forEach(backlog -> create(backlog.id(), backlog.definition()));
    }

    Actor join(LogRecord record, Change.ActorJoined joined) {
        String name = TracedHeaders.cut(joined.name());
        Actor actor;
        if (record.actor() == LogRecord.BROKER) {
            actor = new Actor(
                    record.sequence(),
                    name,
                    null,
                    TracedHeaders.cut(joined.address()),
                    TracedHeaders.cutIfAny(joined.user()));
        } else {
            Actor connection = actor(record.actor());
            actor = new Actor(record.sequence(), connection.name(), name, connection.host(), connection.user());
        }
        actors.put(actor.id(), actor);
        if (record.reason() == Reason.OPERATOR) {
            // An operator joins for one action, and no record says when that is over.
            retire(actor);
        }
        return actor;
    }

    BacklogRef create(int id, BacklogDefinition definition) {
        BacklogRef backlog = new BacklogRef(
                id,
                new BacklogDefinition(
                        TracedHeaders.cut(definition.destination()),
                        TracedHeaders.cutIfAny(definition.clientId()),
                        TracedHeaders.cutIfAny(definition.name()),
                        TracedHeaders.cutIfAny(definition.selector()),
                        definition.noLocal()));
        backlogs.put(id, backlog);
        return backlog;
    }

    Actor actor(long id) {
        Actor actor = id == LogRecord.BROKER ? Actor.BROKER : actors.get(id);
        if (actor == null) {
            Actor found = new HistoryReader(history.get())
                    .name(IndexKeys.actorName(id), id, Actor.class, each -> each.id() == id);
            actor = found != null ? found : new Actor(id, UNKNOWN, null, null, null);
            actors.put(id, actor);
        }
        return actor;
    }

    /** {@code likely} is the destination to assume if nothing knows the backlog. */
    BacklogRef backlog(int id, @Nullable Destination likely) {
        BacklogRef backlog = backlogs.get(id);
        if (backlog == null) {
            BacklogRef found = new HistoryReader(history.get())
                    .name(IndexKeys.backlogName(id), 0, BacklogRef.class, each -> each.id() == id);
            Destination assumed = likely != null ? likely : Destination.queue(UNKNOWN);
            BacklogDefinition guess =
                    new BacklogDefinition(assumed, assumed.isTopic() ? UNKNOWN : null, null, null, false);
            backlog = create(id, found != null ? found.definition() : guess);
        }
        return backlog;
    }

    /** Forgets an actor or a backlog, after a while. */
    void retire(Object name) {
        gone.add(name);
        if (gone.size() > MAX_GONE) {
            Object oldest = gone.remove();
            if (oldest instanceof Actor actor) {
                actors.remove(actor.id());
            } else {
                backlogs.remove(((BacklogRef) oldest).id());
            }
        }
    }

    /** After a restart none is left, and after a gap some may have left unseen. */
    void forgetActors() {
        actors.clear();
    }
}
