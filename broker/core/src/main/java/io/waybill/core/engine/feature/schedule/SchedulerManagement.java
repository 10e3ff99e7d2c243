package io.waybill.core.engine.feature.schedule;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Service;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.routing.MessageAppender;
import io.waybill.core.engine.runtime.BacklogScan;
import io.waybill.core.engine.runtime.BacklogScans;
import io.waybill.core.engine.runtime.Warnings;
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
 * requests that come during one scan share the next.
 */
public final class SchedulerManagement implements Service {

    public static final String NAME = "ActiveMQ.Scheduler.Management";

    /** The JMSType that ActiveMQ Classic gives a listed job. */
    private static final String LISTED_TYPE = "Advisory";

    // For the requests that wait for the next scan. Past either limit a request is refused.
    private static final long MAX_WAITING_BYTES = 16 << 20;
    private static final int MAX_WAITING_WITHOUT_ID = 64;

    /** The requests that share one scan. */
    private static final class Round {
        final Map<Object, List<JobRequest>> removalsById = new HashMap<>();
        final List<JobRequest> removalsOfAll = new ArrayList<>();
        final List<JobRequest> listings = new ArrayList<>();
        long bytes;

        /** The last position that its scan has visited. */
        long passed = Entries.NONE;
    }

    private final Scheduler scheduler;
    private final BacklogScans scans;
    private final MessageAppender appender;
    private final Warnings warnings;
    private Round waiting = new Round();
    private @Nullable Round scanning;

    public SchedulerManagement(Scheduler scheduler, BacklogScans scans, MessageAppender appender, Warnings warnings) {
        this.scheduler = scheduler;
        this.scans = scans;
        this.appender = appender;
        this.warnings = warnings;
        scheduler.screenWith(this::letsThrough);
    }

    @Override
    public boolean takes(Message message) {
        return PropertyMap.get(message.properties(), JobRequest.ACTION) != null;
    }

    @Override
    public void answer(Message request, ClientInfo asker, Consumer<List<Message>> replies) throws Refusal {
        Dispatcher schedule = scheduler.schedule();
        if (schedule == null) {
            return;
        }
        try {
            add(JobRequest.of(request, asker.rights(), schedule.backlog(), replies), request.size());
        } catch (IllegalArgumentException e) {
            warnings.warn("Ignoring a request of " + asker.clientId() + " to " + NAME + ": " + e.getMessage());
        }
        scanIfIdle();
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

    private void scanIfIdle() {
        Dispatcher schedule = scheduler.schedule();
        if (scanning != null || waiting.bytes == 0 || schedule == null) {
            return;
        }
        Round round = waiting;
        scanning = round;
        waiting = new Round();
        BacklogScan.Visitor visitor = (position, entry, content) -> {
            round.passed = position;
            if (!Objects.requireNonNull(content).damaged()) {
                carryOut(round, schedule, position, content.message());
            }
            return true;
        };
        scans.readAll(schedule.backlog(), visitor, () -> {
            scanning = null;
            scanIfIdle();
        });
    }

    /** A job that is sent comes back behind every scan's end, so the open requests have to see it first. */
    private boolean letsThrough(Dispatcher schedule, long position, Message job) {
        return (scanning == null || position <= scanning.passed || carryOut(scanning, schedule, position, job))
                && (waiting.bytes == 0 || carryOut(waiting, schedule, position, job));
    }

    /** Returns whether the job stays. */
    private boolean carryOut(Round round, Dispatcher schedule, long position, Message stored) {
        Message job = ScheduledJob.listed(stored);
        List<JobRequest> named =
                round.removalsById.getOrDefault(PropertyMap.get(job.properties(), ScheduledJob.ID), List.of());
        if (Stream.concat(named.stream(), round.removalsOfAll.stream())
                .anyMatch(removal -> removal.reaches(schedule.backlog(), position, job))) {
            schedule.drop(position, LogRecord.BROKER, Reason.PURGED);
            return false;
        }
        for (JobRequest listing : round.listings) {
            if (listing.reaches(schedule.backlog(), position, job)) {
                listing.replies().accept(List.of(listed(job, Objects.requireNonNull(listing.listTo()))));
            }
        }
        return true;
    }

    private Message listed(Message job, Destination replyTo) {
        return job.toBuilder()
                .id(appender.mint())
                .destination(replyTo)
                .persistent(false)
                .expiresAtMs(0)
                .type(LISTED_TYPE)
                .build();
    }
}
