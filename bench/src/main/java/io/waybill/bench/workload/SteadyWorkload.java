package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.BrokerSetup;
import io.waybill.bench.load.LoadClient;
import io.waybill.bench.load.LoadConsumers;
import io.waybill.bench.load.LoadProducers;
import io.waybill.bench.load.TrafficShape;
import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.Detail;
import io.waybill.bench.report.Metric.Target;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.Measurement.Reading;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;

/**
 * Producers and consumers at work together. The clock starts on an empty destination and stops when the last message
 * is consumed, so a broker gains nothing by confirming faster than it delivers.
 *
 * @param target applies to the rate or, if the shape fixes the rate, to the 99th percentile of latency
 */
record SteadyWorkload(
        String name, String description, BrokerSetup setup, TrafficShape shape, Target target, Target cpuTarget)
        implements BenchWorkload.Warm {
    private static final double NS_PER_MS = 1e6;

    @Override
    public Measurement run(BrokerInstallation broker, RunParameters method, Duration ramp, Duration measured)
            throws JMSException, InterruptedException {
        return run(broker, method.clientFor(shape, broker), ramp, measured);
    }

    /** It closes the client. */
    Measurement run(BrokerInstallation broker, LoadClient client, Duration ramp, Duration measured)
            throws JMSException, InterruptedException {
        String destination = broker.newDestination(name);
        try (client) {
            LoadConsumers consumers = new LoadConsumers(client, shape, destination);
            LoadProducers producers = new LoadProducers(client, shape, destination);
            producers.keepPaceWith(consumers::consumed);

            producers.sendFor(ramp);
            consumers.awaitConsumed(producers.sent());
            long consumedInRamp = consumers.consumed();
            consumers.takeLatenciesNs();

            Stopwatch stopwatch = new Stopwatch(broker);
            producers.sendFor(measured);
            long lead = producers.sent() - consumers.consumed();
            consumers.awaitConsumed(producers.sent());
            Stopwatch.Lap lap = stopwatch.stop(consumers.consumed() - consumedInRamp);

            List<Reading> readings = readings(lap, consumers.takeLatenciesNs(), lead);
            return new Measurement(readings, consumers.finish(producers.sentByProducer()));
        }
    }

    private List<Reading> readings(Stopwatch.Lap lap, Histogram latenciesNs, long lead) {
        List<Reading> readings = new ArrayList<>();
        if (shape.isPaced()) {
            readings.add(new Reading(
                    new Metric("p99", Unit.MILLISECONDS, target), latenciesNs.getValueAtPercentile(99) / NS_PER_MS));
            readings.add(detail("p50", Unit.MILLISECONDS, latenciesNs.getValueAtPercentile(50) / NS_PER_MS));
            readings.add(detail("rate", Unit.PER_SECOND, lap.messagesPerSecond()));
        } else {
            readings.add(new Reading(new Metric("rate", Unit.PER_SECOND, target), lap.messagesPerSecond()));
        }
        readings.addAll(costs(lap, cpuTarget));
        readings.add(detail("unconsumed at the last confirm", Unit.COUNT, (double) lead));
        return readings;
    }

    static List<Reading> costs(Stopwatch.Lap lap, Target cpuTarget) {
        return List.of(
                new Reading(
                        new Metric("broker CPU a message", Unit.MICROSECONDS, cpuTarget), lap.brokerCpuUsPerMessage()),
                detail("client CPU a message", Unit.MICROSECONDS, lap.clientCpuUsPerMessage()),
                detail("written to disk a message", Unit.BYTES, lap.diskBytesPerMessage()),
                detail("sent over loopback a message", Unit.BYTES, lap.networkBytesPerMessage()));
    }

    private static Reading detail(String name, Unit unit, double value) {
        return new Reading(new Metric(name, unit, new Detail()), value);
    }
}
