package io.waybill.server.cli.migrate;

import io.waybill.openwire.session.MigrationImport;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import org.apache.activemq.ScheduledMessage;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.TransactionId;

/**
 * Moves Classic's scheduled messages. Classic does not say when a job is due, but it lists those of any span of time,
 * so the spans are halved down to the millisecond. As in a {@link SourceDrainer}, Waybill commits first.
 */
final class ScheduledJobMover {

    /** A job that is due sooner could go off on Classic after Waybill has stored it. */
    private static final long MARGIN_MS = 60_000;

    /** About a thousand years, which is as far as Waybill schedules. */
    private static final long MAX_SPAN_MS = 1L << 45;

    private final ClassicSchedule schedule;

    /** How far Classic's clock is ahead of this one, as its listings have shown. */
    private final AtomicLong aheadMs = new AtomicLong();

    ScheduledJobMover(ClassicSchedule schedule) {
        this.schedule = schedule;
    }

    /** How many {@link #run} would move. */
    int count() throws MigrationException {
        return count(earliestMs(), Long.MAX_VALUE);
    }

    /** {@code moved} is told how many have left Classic, for each time at which some are due. */
    void run(MigrationConnection waybill, IntConsumer moved) throws MigrationException {
        long fromMs = earliestMs();
        for (long spanMs = MARGIN_MS; spanMs < MAX_SPAN_MS; spanMs *= 2) {
            move(fromMs, fromMs + spanMs - 1, count(fromMs, fromMs + spanMs - 1), waybill, moved);
            fromMs += spanMs;
        }
    }

    private long earliestMs() {
        return System.currentTimeMillis() + aheadMs.get() + MARGIN_MS;
    }

    private int count(long fromMs, long toMs) throws MigrationException {
        AtomicInteger count = new AtomicInteger();
        schedule.browse(fromMs, toMs, job -> {
            aheadMs.accumulateAndGet(job.getBrokerInTime() - System.currentTimeMillis(), Math::max);
            count.addAndGet(isMovable(job) ? 1 : 0);
        });
        return count.get();
    }

    private void move(long fromMs, long toMs, int count, MigrationConnection waybill, IntConsumer moved)
            throws MigrationException {
        if (count <= 0 || toMs < earliestMs()) {
            return;
        }
        if (fromMs == toMs) {
            moved.accept(moveDueAt(fromMs, waybill));
            return;
        }
        long middleMs = fromMs + (toMs - fromMs) / 2;
        int earlier = count(fromMs, middleMs);
        move(fromMs, middleMs, earlier, waybill, moved);
        move(middleMs + 1, toMs, count - earlier, waybill, moved);
    }

    private int moveDueAt(long dueAtMs, MigrationConnection waybill) throws MigrationException {
        waybill.announce(Map.of(MigrationImport.DUE_AT, dueAtMs));
        TransactionId transaction = waybill.begin();
        Queue<String> passed = new ConcurrentLinkedQueue<>();
        schedule.browse(dueAtMs, dueAtMs, job -> {
            try {
                if (isMovable(job)) {
                    String id =
                            job.getProperty(ScheduledMessage.AMQ_SCHEDULED_ID).toString();
                    waybill.tell(asSent(job, id, transaction));
                    passed.add(id);
                }
            } catch (IOException | MigrationException e) {
                // The job stays on Classic and is counted there. A lost connection also fails the commit.
            }
        });
        waybill.commit(transaction);
        for (String id : passed) {
            schedule.remove(id);
        }
        return passed.size();
    }

    /** Undoes what the listing did to it, as far as that can be known. */
    private static Message asSent(Message job, String id, TransactionId transaction) {
        job.setMessageId(MigrationIds.ofJob(id));
        job.setProducerId(job.getMessageId().getProducerId());
        job.setDestination(job.getOriginalDestination());
        job.setOriginalDestination(null);
        job.setType(null);
        job.setPersistent(true);
        job.setBrokerPath(null);
        job.setTransactionId(transaction);
        return job;
    }

    /** Classic does not say how many repeats a job has left, nor which of a cron job's runs of repeats it is. */
    private static boolean isMovable(Message job) {
        try {
            String repeats = Objects.toString(job.getProperty(ScheduledMessage.AMQ_SCHEDULED_REPEAT), "0");
            boolean cron = !Objects.toString(job.getProperty(ScheduledMessage.AMQ_SCHEDULED_CRON), "")
                    .isEmpty();
            return !job.getOriginalDestination().isTemporary()
                    && (repeats.equals("0") || (repeats.equals("-1") && !cron));
        } catch (IOException unreadable) {
            return false;
        }
    }
}
