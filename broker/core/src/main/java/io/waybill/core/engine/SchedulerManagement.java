package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Entries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * ActiveMQ Classic's requests to list and remove scheduled jobs. Finding a job means reading the whole schedule, so the
 * requests that come during one sweep share the next.
 */
final class SchedulerManagement implements Service {

    static final String NAME = "ActiveMQ.Scheduler.Management";

    // For the requests that wait for the next sweep. Past either limit a request is refused.
    private static final long MAX_WAITING_BYTES = 16 << 20;
    private static final int MAX_WAITING_WITHOUT_ID = 64;

    /** The requests that share one sweep. */
    private static final class Round {
        final Map<Object, List<JobRequest>> removalsById = new HashMap<>();
        final List<JobRequest> removalsOfAll = new ArrayList<>();
        final List<JobRequest> listings = new ArrayList<>();
        long bytes;

        /** The last position that its sweep has visited. */
        long passed = Entries.NONE;
    }

    private final Engine engine;
    private Round waiting = new Round();
    private @Nullable Round sweeping;

    SchedulerManagement(Engine engine) {
        this.engine = engine;
        engine.scheduler.screenWith(this::letsThrough);
    }

    @Override
    public boolean takes(Message message) {
        return PropertyMap.get(message.properties(), JobRequest.ACTION) != null;
    }

    @Override
    public void answer(Message request, ClientInfo asker, Consumer<List<Message>> replies) throws Refusal {
        Dispatcher schedule = engine.dispatchers.schedule();
        if (schedule == null) {
            return;
        }
        try {
            add(JobRequest.of(request, asker.rights(), schedule.backlog, replies), request.size());
        } catch (IllegalArgumentException e) {
            engine.notices.warn("Ignoring a request of " + asker.clientId() + " to " + NAME + ": " + e.getMessage());
        }
        sweepIfIdle();
    }

    private void add(JobRequest request, int bytes) throws Refusal {
        Object jobId = request.jobId();
        if (waiting.bytes >= MAX_WAITING_BYTES
                || (jobId == null
                        && waiting.removalsOfAll.size() + waiting.listings.size() >= MAX_WAITING_WITHOUT_ID)) {
            throw new Refusal(Refusal.Kind.NO_ROOM, "Too many requests to " + NAME + " are waiting. Try again shortly");
        }
        waiting.bytes += bytes;
        if (jobId != null) {
            waiting.removalsById
                    .computeIfAbsent(jobId, unused -> new ArrayList<>(1))
                    .add(request);
        } else {
            (request.listTo() == null ? waiting.removalsOfAll : waiting.listings).add(request);
        }
    }

    private void sweepIfIdle() {
        Dispatcher schedule = engine.dispatchers.schedule();
        if (sweeping != null || waiting.bytes == 0 || schedule == null) {
            return;
        }
        Round round = waiting;
        sweeping = round;
        waiting = new Round();
        Sweep.Visitor visitor = (position, entry, content) -> {
            round.passed = position;
            carryOut(round, schedule, position, Objects.requireNonNull(content).message());
            return true;
        };
        Sweep.readAll(engine, schedule.backlog, visitor, () -> {
            sweeping = null;
            sweepIfIdle();
        });
    }

    /** A job that is sent comes back behind every sweep's end, so the open requests have to see it first. */
    private boolean letsThrough(Dispatcher schedule, long position, Message job) {
        return (sweeping == null || position <= sweeping.passed || carryOut(sweeping, schedule, position, job))
                && (waiting.bytes == 0 || carryOut(waiting, schedule, position, job));
    }

    /** Returns whether the job stays. */
    private boolean carryOut(Round round, Dispatcher schedule, long position, Message job) {
        List<JobRequest> named = round.removalsById.getOrDefault(PropertyMap.get(job.properties(), Job.ID), List.of());
        if (Stream.concat(named.stream(), round.removalsOfAll.stream())
                .anyMatch(removal -> removal.reaches(schedule.backlog, position, job))) {
            engine.exits.drop(schedule, position, LogRecord.BROKER, Reason.PURGED);
            return false;
        }
        for (JobRequest listing : round.listings) {
            if (listing.reaches(schedule.backlog, position, job)) {
                listing.replies().accept(List.of(listed(job, Objects.requireNonNull(listing.listTo()))));
            }
        }
        return true;
    }

    private Message listed(Message job, Destination replyTo) {
        return new Message(
                engine.depot.mint(),
                replyTo,
                false,
                job.priority(),
                job.timestampMs(),
                0,
                job.group(),
                job.groupSequence(),
                job.correlationId(),
                job.replyTo(),
                AdvisoryTopics.MESSAGE_TYPE,
                job.userId(),
                job.properties(),
                job.extras(),
                job.body());
    }
}
