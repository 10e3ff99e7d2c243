package io.waybill.bench.workload;

import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.Bound;
import io.waybill.bench.report.Metric.Detail;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.BenchWorkload.Installer;
import io.waybill.bench.workload.Measurement.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;

/** Whether a small heap holds a deep queue whose every message has a group of its own, as with order ids. */
final class OwnGroupsWorkload implements BenchWorkload.Fresh {
    private static final int GROWTH = 10;
    private static final Metric FILL_KEPT = new Metric("fill rate kept", Unit.PERCENT, new Bound(50));
    private static final Metric DRAIN_KEPT = new Metric("drain rate kept", Unit.PERCENT, new Bound(50));
    private static final Metric RESTART = new Metric("start, against 1,000 groups", Unit.TIMES, new Bound(2));
    private static final Metric FILL = new Metric("fill", Unit.PER_SECOND, new Detail());
    private static final Metric DRAIN = new Metric("drain", Unit.PER_SECOND, new Detail());
    private static final Metric START = new Metric("start to first message", Unit.SECONDS, new Detail());

    @Override
    public String name() {
        return "own-groups";
    }

    @Override
    public String description() {
        return "the backlog workload with ten times the messages, in 1,000 groups and then each in a group of its own";
    }

    @Override
    public Measurement run(Installer installer, RunParameters method)
            throws IOException, JMSException, InterruptedException {
        int messages = Math.toIntExact(GROWTH * method.backlogMessages());
        BacklogCycle few = BacklogCycle.measure(installer, method, BacklogCycle.SHAPE, messages);
        BacklogCycle own = BacklogCycle.measure(installer, method, BacklogCycle.SHAPE.withGroups(messages), messages);
        double fillRate = own.fill().messagesPerSecond();
        double drainRate = own.drain().messagesPerSecond();
        return new Measurement(
                List.of(
                        new Reading(FILL_KEPT, 100 * fillRate / few.fill().messagesPerSecond()),
                        new Reading(DRAIN_KEPT, 100 * drainRate / few.drain().messagesPerSecond()),
                        new Reading(RESTART, own.restartSeconds() / few.restartSeconds()),
                        new Reading(FILL, fillRate),
                        new Reading(DRAIN, drainRate),
                        new Reading(START, own.restartSeconds())),
                few.faults().plus(own.faults()));
    }
}
