package io.waybill.core.engine;

import static io.waybill.core.state.Entries.NONE;

import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.Retention;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What topics retain for retroactive consumers. A history is a backlog that nobody consumes, trimmed from the front.
 */
final class Histories {

    private static final int TRIMMED_PER_RECORD = 4096;

    private record History(Backlog backlog, Retention retention) {}

    private final Engine engine;

    private final Map<Destination, History> byTopic = new LinkedHashMap<>();

    private final Set<Destination> toTrim = new LinkedHashSet<>();

    Histories(Engine engine) {
        this.engine = engine;
    }

    /** A history that the configuration no longer asks for is deleted. */
    void adoptRecovered() {
        for (Backlog backlog : List.copyOf(engine.state.backlogs().all())) {
            Dispatcher dispatcher = engine.dispatchers.of(backlog);
            Retention retention = dispatcher.policy.retention();
            if (dispatcher.isHistory() && retention != null) {
                byTopic.put(backlog.definition().destination(), new History(backlog, retention));
            } else if (dispatcher.isHistory()) {
                engine.dispatchers.delete(dispatcher, LogRecord.BROKER, Reason.RETENTION_ENDED);
            }
        }
    }

    /** Whether a message for that topic would make it a history. */
    boolean lacks(Destination topic) {
        return !byTopic.containsKey(topic) && engine.routes.of(topic).policy().retention() != null;
    }

    /** A message is about to be published, so the topic needs its history if it is to have one. */
    void expect(Destination topic, long actor) {
        if (!byTopic.containsKey(topic)) {
            Retention retention = topic.isTemporary()
                    ? null
                    : engine.routes.of(topic).policy().retention();
            if (retention == null) {
                return;
            }
            Backlog backlog = engine.dispatchers.create(BacklogDefinition.history(topic), actor).backlog;
            byTopic.put(topic, new History(backlog, retention));
        }
        toTrim.add(topic);
    }

    /** A subscription by pattern gets one topic's history after another. */
    void replay(Dispatcher subscription, long actor) {
        Reach reach = new Reach(subscription.destination().parts());
        byTopic.forEach((topic, history) -> {
            if (reach.includes(topic)) {
                for (boolean more = true; more; ) {
                    more = trim(history);
                }
                Change replayed = new Change.Replayed(history.backlog().id(), subscription.backlog.id());
                engine.journal.write(actor, Reason.REQUESTED, replayed);
                // The newest may be from a commit that is not on disk yet.
                subscription.holdVolatileForLog();
            }
        });
    }

    void forget(Destination topic) {
        byTopic.remove(topic);
    }

    void endPeriod() {
        toTrim.addAll(byTopic.keySet());
    }

    boolean hasWork() {
        return !toTrim.isEmpty();
    }

    void trim() {
        if (hasWork()) {
            toTrim.removeIf(topic -> {
                History history = byTopic.get(topic);
                return history == null || !trim(history);
            });
        }
    }

    /** Returns whether there may be more to trim. */
    private boolean trim(History history) {
        Backlog backlog = history.backlog();
        Retention retention = history.retention();
        Entries entries = backlog.entries();
        long bytes = backlog.bytes(true) + backlog.bytes(false);
        LongArrayList positions = new LongArrayList();
        LongArrayList messages = new LongArrayList();
        for (long at = entries.firstFrom(0);
                at != NONE && positions.size() < TRIMMED_PER_RECORD;
                at = entries.firstFrom(at + 1)) {
            Entry oldest = entries.get(at);
            if (backlog.depth() - positions.size() <= retention.count()
                    && bytes <= retention.bytes()
                    && engine.clock.wallMs() - oldest.storedAtMs() <= retention.ageMs()) {
                break;
            }
            bytes -= oldest.size();
            positions.add(at);
            messages.add(oldest.message());
        }
        if (!positions.isEmpty()) {
            EntryRefs trimmed = new EntryRefs(backlog.id(), positions.toArray(), messages.toArray());
            engine.journal.write(LogRecord.BROKER, Reason.RETENTION_ENDED, new Change.Settled(trimmed));
        }
        return positions.size() == TRIMMED_PER_RECORD;
    }
}
