package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.BrokerSetup;
import io.waybill.bench.check.DeliveryFaults;
import io.waybill.bench.load.LoadClient;
import io.waybill.bench.load.LoadConsumers;
import io.waybill.bench.load.LoadProducers;
import io.waybill.bench.load.TrafficShape;
import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.NoTarget;
import io.waybill.bench.report.Metric.Target;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.Measurement.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Producers on one broker and consumers on another of the same make, with one bridge between them. */
record BridgeWorkload(String name, String description, TrafficShape shape, Target target)
        implements BenchWorkload.Fresh {

    private static final Metric CPU = new Metric("both brokers' CPU a message", Unit.MICROSECONDS, new NoTarget());

    @Override
    public Measurement run(Installer installer, RunParameters method)
            throws IOException, JMSException, InterruptedException {
        try (BrokerInstallation far = installer.install(BrokerSetup.STANDARD.inNetwork("far", List.of(), List.of()));
                BrokerInstallation near = installer.install(BrokerSetup.STANDARD.inNetwork(
                        "near", List.of(far.ports().openWire()), List.of()))) {
            method.start(far);
            method.start(near);
            DeliveryFaults warmUp =
                    cross(near, far, method, "bridge.warm-up", method.warmUp()).faults();
            Measurement measured = cross(near, far, method, "bridge.measured", method.measured());
            return new Measurement(measured.readings(), warmUp.plus(measured.faults()));
        }
    }

    private Measurement cross(
            BrokerInstallation near,
            BrokerInstallation far,
            RunParameters method,
            String destination,
            Duration measured)
            throws JMSException, InterruptedException {
        try (LoadClient receiving = method.clientFor(shape, far);
                LoadClient sending = method.clientFor(shape, near)) {
            LoadConsumers consumers = new LoadConsumers(receiving, shape, destination);
            if (shape.isTopic()) {
                consumers.awaitReachedFrom(sending);
            }
            LoadProducers producers = new LoadProducers(sending, shape, destination);
            producers.keepPaceWith(consumers::consumed);
            producers.sendFor(RunParameters.RAMP);
            consumers.awaitConsumed(producers.sent());
            long consumedInRamp = consumers.consumed();

            Stopwatch nearWatch = new Stopwatch(near);
            Stopwatch farWatch = new Stopwatch(far);
            producers.sendFor(measured);
            consumers.awaitConsumed(producers.sent());
            long crossed = consumers.consumed() - consumedInRamp;
            Stopwatch.Lap lap = nearWatch.stop(crossed);
            double cpuUs = lap.brokerCpuUsPerMessage() + farWatch.stop(crossed).brokerCpuUsPerMessage();
            return new Measurement(
                    List.of(
                            new Reading(new Metric("rate", Unit.PER_SECOND, target), lap.messagesPerSecond()),
                            new Reading(CPU, cpuUs)),
                    consumers.finish(producers.sentByProducer()));
        }
    }
}
