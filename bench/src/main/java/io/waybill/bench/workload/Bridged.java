package io.waybill.bench.workload;

import io.waybill.bench.broker.Instance;
import io.waybill.bench.broker.Setup;
import io.waybill.bench.check.Verdict;
import io.waybill.bench.load.Client;
import io.waybill.bench.load.Consumers;
import io.waybill.bench.load.Producers;
import io.waybill.bench.load.Shape;
import io.waybill.bench.report.Figure;
import io.waybill.bench.report.Figure.NoTarget;
import io.waybill.bench.report.Figure.TimesPeer;
import io.waybill.bench.report.Figure.Unit;
import io.waybill.bench.workload.Outcome.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Producers on one broker and consumers on another of the same make, with one bridge between them. */
record Bridged(Shape shape) implements Workload.Fresh {

    private static final Figure RATE = new Figure("rate", Unit.PER_SECOND, new TimesPeer(3));
    private static final Figure CPU = new Figure("both brokers' CPU a message", Unit.MICROSECONDS, new NoTarget());

    @Override
    public String name() {
        return "bridge";
    }

    @Override
    public String description() {
        return "`pipelined`, with the producers on one broker and the consumers on a second, over one demand-forwarding"
                + " bridge with default settings";
    }

    @Override
    public Outcome run(Installer installer, Method method) throws IOException, JMSException, InterruptedException {
        try (Instance far = installer.install(Setup.STANDARD.inNetwork("far", Setup.Site.NO_BRIDGE));
                Instance near = installer.install(
                        Setup.STANDARD.inNetwork("near", far.ports().openWire()))) {
            method.start(far);
            method.start(near);
            Verdict warmUp =
                    cross(near, far, method, "bridge.warm-up", method.warmUp()).verdict();
            Outcome measured = cross(near, far, method, "bridge.measured", method.measured());
            return new Outcome(measured.readings(), warmUp.plus(measured.verdict()));
        }
    }

    private Outcome cross(Instance near, Instance far, Method method, String queue, Duration measured)
            throws JMSException, InterruptedException {
        try (Client receiving = method.clientOf(far);
                Client sending = method.clientOf(near)) {
            Consumers consumers = new Consumers(receiving, shape, queue);
            Producers producers = new Producers(sending, shape, queue);
            producers.keepPaceWith(consumers::consumed);
            producers.sendFor(Method.RAMP);
            consumers.awaitConsumed(producers.sent());
            long consumedInRamp = consumers.consumed();

            Stopwatch nearWatch = new Stopwatch(near);
            Stopwatch farWatch = new Stopwatch(far);
            producers.sendFor(measured);
            consumers.awaitConsumed(producers.sent());
            long crossed = consumers.consumed() - consumedInRamp;
            Stopwatch.Lap lap = nearWatch.stop(crossed);
            double cpuUs = lap.brokerCpuUsPerMessage() + farWatch.stop(crossed).brokerCpuUsPerMessage();
            return new Outcome(
                    List.of(new Reading(RATE, lap.messagesPerSecond()), new Reading(CPU, cpuUs)),
                    consumers.finish(producers.sentByProducer()));
        }
    }
}
