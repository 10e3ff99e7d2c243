package io.waybill.trace;

import io.waybill.core.policy.TracePolicy;
import io.waybill.core.port.CommitLog;
import io.waybill.core.state.BrokerState;
import io.waybill.store.FollowedLog;
import io.waybill.trace.fact.Headers;
import io.waybill.trace.fact.Place;
import io.waybill.trace.intake.Inbox;
import io.waybill.trace.intake.Progress;
import io.waybill.trace.intake.Recording;
import io.waybill.trace.live.Broadcast;
import io.waybill.trace.search.Present;
import io.waybill.trace.search.Query;
import io.waybill.trace.search.Search;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The trace of one broker. It follows the committed log on its own threads, and the broker never waits for it. */
public final class Trace implements Finder {

    /**
     * What the trace is given. Each executor runs one task at a time.
     *
     * @param clock UTC milliseconds
     * @param inboxBytes how much heap the records that wait for the trace may hold
     * @param recorder runs one task, which lasts until {@link #stop}
     * @param searcher rejects a task when too many wait
     */
    public record Surroundings(
            Recording.Folder folder,
            FollowedLog log,
            Present present,
            LongSupplier clock,
            long inboxBytes,
            Executor recorder,
            Executor searcher,
            Executor narrator) {}

    private final String broker;
    private final Surroundings around;
    private final List<String> keyKinds;
    private final Inbox inbox;
    private final Progress progress;
    private final Broadcast broadcast;
    private final Recording recording;

    private Trace(String broker, TracePolicy policy, BrokerState recovered, Surroundings around) {
        this.broker = broker;
        this.around = around;
        this.keyKinds = Stream.concat(Stream.of(BY_ID, BY_CORRELATION_ID, BY_GROUP), policy.search().stream())
                .toList();
        this.inbox = new Inbox(around.inboxBytes(), recovered.sequence() + 1);
        this.progress = new Progress(inbox);
        this.broadcast =
                new Broadcast(broker, progress, policy.log() == null ? null : Path.of(policy.log()), around.narrator());
        List<Place> places = recovered.backlogs().all().stream()
                .map(backlog -> new Place(backlog.id(), backlog.definition()))
                .toList();
        this.recording = new Recording(
                around.folder(), policy, around.log(), around.clock(), places, inbox, progress, broadcast);
    }

    /** Call before the engine takes over the state. It returns at once, and opens its files on its own thread. */
    public static Trace start(String broker, TracePolicy policy, BrokerState recovered, Surroundings around) {
        Trace trace = new Trace(broker, policy, recovered, around);
        around.log().keepFrom(1);
        around.recorder().execute(trace.recording);
        return trace;
    }

    /** The log for the engine to write to, which shows the trace each batch once it is committed. */
    public CommitLog watch(CommitLog log) {
        return (batch, committed) -> log.append(batch, () -> {
            committed.run();
            inbox.offer(batch);
        });
    }

    /** Lets the recorder's task write what it has, and end. */
    public void stop() {
        recording.stop();
    }

    @Override
    public List<String> keyKinds() {
        return keyKinds;
    }

    @Override
    public CompletableFuture<Findings> find(@Nullable String by, String key, int limit) {
        if (by != null && !keyKinds.contains(by)) {
            throw new IllegalArgumentException("Cannot search by '" + by + "', only by " + String.join(", ", keyKinds)
                    + ". A property becomes searchable when trace.search names it");
        }
        return search(new Query.ByKey(by == null ? keyKinds : List.of(by), Headers.cut(key)), limit);
    }

    @Override
    public CompletableFuture<Findings> list(DestinationFilter destinations, long fromMs, long toMs, int limit) {
        return search(new Query.SentTo(destinations, fromMs, toMs), limit);
    }

    @Override
    public Feed follow(DestinationFilter destinations) {
        return broadcast.follow(destinations);
    }

    private CompletableFuture<Findings> search(Query query, int limit) {
        CompletableFuture<Findings> answer = new CompletableFuture<>();
        try {
            around.searcher().execute(() -> answer(query, Math.max(1, Math.min(limit, MAX_MESSAGES)), answer));
        } catch (RejectedExecutionException e) {
            answer.completeExceptionally(new TraceUnavailableException("Too many searches are waiting; try again"));
        }
        return answer;
    }

    private void answer(Query query, int limit, CompletableFuture<Findings> answer) {
        try {
            answer.complete(new Search(broker, around.present(), progress, around.clock()).answer(query, limit));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            answer.completeExceptionally(new TraceUnavailableException("The broker is stopping"));
        } catch (RuntimeException e) {
            answer.completeExceptionally(e);
        }
    }
}
