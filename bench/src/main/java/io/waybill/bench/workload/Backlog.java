package io.waybill.bench.workload;

import io.waybill.bench.report.Figure;
import io.waybill.bench.report.Figure.NoTarget;
import io.waybill.bench.report.Figure.TimesPeer;
import io.waybill.bench.report.Figure.Unit;
import io.waybill.bench.workload.Outcome.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;

/** A queue too deep for the heap: filled, killed, restarted and drained. */
final class Backlog implements Workload.Fresh {
    private static final Figure FILL = new Figure("fill", Unit.PER_SECOND, new TimesPeer(2.5));
    private static final Figure DRAIN = new Figure("drain", Unit.PER_SECOND, new TimesPeer(4));
    private static final Figure RESTART = new Figure("start to first message", Unit.SECONDS, new TimesPeer(2.5));
    private static final Figure FILL_CPU = new Figure("broker CPU a message, fill", Unit.MICROSECONDS, new NoTarget());
    private static final Figure DRAIN_CPU =
            new Figure("broker CPU a message, drain", Unit.MICROSECONDS, new NoTarget());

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
    public Outcome run(Installer installer, Method method) throws IOException, JMSException, InterruptedException {
        BacklogCycle cycle = BacklogCycle.measure(installer, method, BacklogCycle.SHAPE, method.backlogMessages());
        return new Outcome(
                List.of(
                        new Reading(FILL, cycle.fill().messagesPerSecond()),
                        new Reading(DRAIN, cycle.drain().messagesPerSecond()),
                        new Reading(RESTART, cycle.restartSeconds()),
                        new Reading(FILL_CPU, cycle.fill().brokerCpuUsPerMessage()),
                        new Reading(DRAIN_CPU, cycle.drain().brokerCpuUsPerMessage())),
                cycle.verdict());
    }
}
