package io.waybill.bench.workload;

import io.waybill.bench.load.TrafficShape;
import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.Bound;
import io.waybill.bench.report.Metric.Detail;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.Measurement.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;

/** Whether speed and memory hold when a backlog grows tenfold and its groups a thousandfold. */
final class DeepBacklogWorkload implements BenchWorkload.Fresh {
    private static final int GROWTH = 10;
    private static final double KB_PER_MB = 1_024;
    private static final Metric FILL_KEPT = new Metric("fill rate kept", Unit.PERCENT, new Bound(70));
    private static final Metric DRAIN_KEPT = new Metric("drain rate kept", Unit.PERCENT, new Bound(70));
    private static final Metric MEMORY = new Metric("peak anonymous memory", Unit.MEGABYTES, new Bound(512));
    private static final Metric RESTART = new Metric("start to first message", Unit.SECONDS, new Bound(10));
    private static final Metric FILL = new Metric("fill", Unit.PER_SECOND, new Detail());
    private static final Metric DRAIN = new Metric("drain", Unit.PER_SECOND, new Detail());

    @Override
    public String name() {
        return "deep-backlog";
    }

    @Override
    public String description() {
        return "the backlog workload, then the same with ten times the messages, ten to a group";
    }

    @Override
    public Measurement run(Installer installer, RunParameters method)
            throws IOException, JMSException, InterruptedException {
        long messages = method.backlogMessages();
        BacklogCycle base = BacklogCycle.measure(installer, method, BacklogCycle.SHAPE, messages);
        TrafficShape manyGroups = BacklogCycle.SHAPE.withGroups(Math.toIntExact(messages));
        BacklogCycle deep = BacklogCycle.measure(installer, method, manyGroups, GROWTH * messages);
        double fillRate = deep.fill().messagesPerSecond();
        double drainRate = deep.drain().messagesPerSecond();
        return new Measurement(
                List.of(
                        new Reading(FILL_KEPT, 100 * fillRate / base.fill().messagesPerSecond()),
                        new Reading(DRAIN_KEPT, 100 * drainRate / base.drain().messagesPerSecond()),
                        new Reading(MEMORY, deep.peakAnonymousKb() / KB_PER_MB),
                        new Reading(RESTART, deep.restartSeconds()),
                        new Reading(FILL, fillRate),
                        new Reading(DRAIN, drainRate)),
                base.faults().plus(deep.faults()));
    }
}
