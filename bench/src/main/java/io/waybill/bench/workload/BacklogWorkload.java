package io.waybill.bench.workload;

import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.NoTarget;
import io.waybill.bench.report.Metric.TimesPeer;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.Measurement.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;

/** A queue too deep for the heap: filled, killed, restarted and drained. */
final class BacklogWorkload implements BenchWorkload.Fresh {
    private static final Metric FILL = new Metric("fill", Unit.PER_SECOND, new TimesPeer(2.5));
    private static final Metric DRAIN = new Metric("drain", Unit.PER_SECOND, new TimesPeer(4));
    static final Metric RESTART = new Metric("start to first message", Unit.SECONDS, new TimesPeer(2.5));
    private static final Metric FILL_CPU = new Metric("broker CPU a message, fill", Unit.MICROSECONDS, new NoTarget());
    private static final Metric DRAIN_CPU =
            new Metric("broker CPU a message, drain", Unit.MICROSECONDS, new NoTarget());

    @Override
    public String name() {
        return "backlog";
    }

    @Override
    public String description() {
        return "on a new process, not warmed, 4 producers queue 200-byte messages in transactions of 100; after"
                + " kill -9 and a restart, 4 consumers drain them with optimizeAcknowledge";
    }

    @Override
    public Measurement run(Installer installer, RunParameters method)
            throws IOException, JMSException, InterruptedException {
        BacklogCycle cycle = BacklogCycle.measure(installer, method, BacklogCycle.SHAPE, method.backlogMessages());
        return new Measurement(
                List.of(
                        new Reading(FILL, cycle.fill().messagesPerSecond()),
                        new Reading(DRAIN, cycle.drain().messagesPerSecond()),
                        new Reading(RESTART, cycle.restartSeconds()),
                        new Reading(FILL_CPU, cycle.fill().brokerCpuUsPerMessage()),
                        new Reading(DRAIN_CPU, cycle.drain().brokerCpuUsPerMessage())),
                cycle.faults());
    }
}
