package io.waybill.core.engine;

import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import io.waybill.core.state.Entries;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Scheduled delivery. A job is an entry of {@link SystemQueues#SCHEDULE}, so it is durable and costs no heap. When it
 * is due, one commit settles it, sends its message and stores the job that follows.
 */
final class Scheduler {

    private static final int JOBS_PER_ROUND = 1024;
    private static final long BYTES_PER_ROUND = 8 << 20;

    /** A round looks at every page of the schedule, so rounds that find little are kept apart. */
    private static final long ROUND_PAUSE_MS = 20;

    private static final long FULL_DISK_PAUSE_MS = 1000;
    private static final String STEP = "scheduler";

    /** Has the last word on each job that is due. It removes those that it does not let through. */
    @FunctionalInterface
    interface Screen {
        boolean letsThrough(Dispatcher schedule, long position, Message job);
    }

    private final Engine engine;
    private final boolean on;
    private long nextRoundElapsedMs = Long.MIN_VALUE;
    private Screen screen = (schedule, position, job) -> true;
    private boolean reading;
    private boolean stopped;

    Scheduler(Engine engine, boolean on) {
        this.engine = engine;
        this.on = on;
    }

    /** Jobs from a time when it was on are sent all the same. */
    boolean isOn() {
        return on;
    }

    void screenWith(Screen newScreen) {
        screen = newScreen;
    }

    Copy accept(Message message, Client sender) throws Refusal {
        new Itinerary(engine, message, sender).fromItsDestination();
        try {
            long dueAtMs = Job.of(message).firstDueMs(engine.clock);
            byte[] identified =
                    PropertyMap.with(message.properties(), Job.ID, message.id().toString());
            return job(message.withProperties(identified), dueAtMs);
        } catch (IllegalArgumentException e) {
            throw new Refusal(Refusal.Kind.UNSUPPORTED, "The message cannot be scheduled: " + e.getMessage());
        }
    }

    private Copy job(Message message, long dueAtMs) {
        Dispatcher schedule = engine.dispatchers.queue(SystemQueues.SCHEDULE, LogRecord.BROKER);
        return new Copy(message, null, Math.max(1, dueAtMs), List.of(), List.of(schedule));
    }

    void stop() {
        stopped = true;
    }

    long msUntilDue() {
        Dispatcher schedule = engine.dispatchers.schedule();
        if (stopped || reading || schedule == null || schedule.backlog.depth() == 0 || schedule.isPaused()) {
            return Long.MAX_VALUE;
        }
        long nowMs = engine.clock.elapsedMs();
        long pauseMs = nextRoundElapsedMs > nowMs ? nextRoundElapsedMs - nowMs : 0;
        return Math.max(pauseMs, schedule.backlog.entries().earliestExpiryMs() - engine.clock.wallMs());
    }

    void sendDue() {
        Dispatcher schedule = engine.dispatchers.schedule();
        if (schedule == null || msUntilDue() > 0) {
            return;
        }
        Entries entries = schedule.backlog.entries();
        long[] due = entries.due(engine.clock.wallMs(), JOBS_PER_ROUND);
        int count = 0;
        long bytes = 0;
        while (count < due.length && bytes < BYTES_PER_ROUND) {
            bytes += entries.get(due[count++]).size();
        }
        // A job can write its message twice: to its destination, and as the next job.
        boolean noRoom = engine.journal.isBehind() || engine.capacity.isDiskFullFor(2 * bytes);
        long pauseMs = count == JOBS_PER_ROUND || count < due.length ? 0 : ROUND_PAUSE_MS;
        nextRoundElapsedMs = engine.clock.elapsedMs()
                + (!noRoom ? pauseMs : engine.journal.isBehind() ? ROUND_PAUSE_MS : FULL_DISK_PAUSE_MS);
        if (count > 0 && !noRoom) {
            readAndSend(schedule, Arrays.copyOf(due, count));
        }
    }

    private void readAndSend(Dispatcher schedule, long[] positions) {
        Entries entries = schedule.backlog.entries();
        @Nullable Content[] jobs = new Content[positions.length];
        int[] missing = {positions.length};
        reading = true;
        for (int i = 0; i < positions.length; i++) {
            int index = i;
            engine.bodies.load(schedule.backlog, positions[i], () -> entries.contains(positions[index]), content -> {
                jobs[index] = content;
                if (--missing[0] == 0) {
                    reading = false;
                    for (int next = 0; next < positions.length; next++) {
                        Content job = jobs[next];
                        if (job != null
                                && entries.contains(positions[next])
                                && screen.letsThrough(schedule, positions[next], job.message())) {
                            send(schedule, positions[next], Job.of(job.message()));
                        }
                    }
                }
            });
        }
    }

    private void send(Dispatcher schedule, long position, Job job) {
        Depot depot = engine.depot;
        long nowMs = engine.clock.wallMs();
        Depot.Lineage lineage = new Depot.Lineage(schedule.backlog.entries().message(position), STEP, null);
        Depot.Consignor by = new Depot.Consignor(LogRecord.BROKER, Reason.DUE, false, lineage);
        Staging staging = new Staging(engine);
        Message message = job.message();
        List<Copy> following = new ArrayList<>();
        if (job.cron() != null && job.repeats() != 0) {
            Message burst = job.withoutCron(depot.mint());
            following.add(job(burst, Job.of(burst).firstDueMs(engine.clock)));
        } else {
            depot.publish(job.delivery(job.recurs() ? depot.mint() : message.id(), nowMs), by, staging);
        }
        // Nobody could ever get the rest, once a temporary destination has gone.
        boolean goesOn = engine.temporaries.exists(message.destination());
        if (goesOn && job.cron() != null) {
            Message again =
                    message.amended(depot.mint(), message.destination(), message.expiresAtMs(), message.properties());
            following.add(job(again, job.cron().nextAfter(nowMs, engine.clock.zone())));
        } else if (goesOn && job.repeats() != 0) {
            following.add(job(job.withOneRepeatLess(depot.mint()), nowMs + job.periodMs()));
        }
        depot.store(following, by, staging);
        // A message that skips the disk must not go out while a crash could still bring its job back.
        staging.dependOnLog();
        staging.commit(LogRecord.BROKER, List.of(new Settlement(Reason.DUE, schedule.ref(position))));
    }
}
