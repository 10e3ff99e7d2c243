package io.waybill.bench.workload;

import io.waybill.bench.broker.Instance;
import io.waybill.bench.broker.Setup;
import io.waybill.bench.load.Client;
import io.waybill.bench.load.Consumers;
import io.waybill.bench.load.Producers;
import io.waybill.bench.load.Shape;
import io.waybill.bench.report.Figure;
import io.waybill.bench.report.Figure.Detail;
import io.waybill.bench.report.Figure.Target;
import io.waybill.bench.report.Figure.Unit;
import io.waybill.bench.workload.Outcome.Reading;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.HdrHistogram.Histogram;

/**
 * Producers and consumers at work together. The clock starts on an empty destination and stops when the last message
 * is consumed, so a broker gains nothing by confirming faster than it delivers.
 *
 * @param target applies to the rate or, if the shape fixes the rate, to the 99th percentile of latency
 */
record Steady(String name, String description, Setup setup, Shape shape, Target target, Target cpuTarget)
        implements Workload.Warm {
    private static final double NS_PER_MS = 1e6;
    /** Gives each run a destination that no earlier run has touched. */
    private static final AtomicInteger RUNS = new AtomicInteger();

    @Override
    public Outcome run(Instance broker, Method method, Duration ramp, Duration measured)
            throws JMSException, InterruptedException {
        String destination = name + "." + RUNS.incrementAndGet();
        try (Client client = method.clientOf(broker)) {
            Consumers consumers = new Consumers(client, shape, destination);
            Producers producers = new Producers(client, shape, destination);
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
            return new Outcome(readings, consumers.finish(producers.sentByProducer()));
        }
    }

    private List<Reading> readings(Stopwatch.Lap lap, Histogram latenciesNs, long lead) {
        List<Reading> readings = new ArrayList<>();
        if (shape.isPaced()) {
            readings.add(new Reading(
                    new Figure("p99", Unit.MILLISECONDS, target), latenciesNs.getValueAtPercentile(99) / NS_PER_MS));
            readings.add(detail("p50", Unit.MILLISECONDS, latenciesNs.getValueAtPercentile(50) / NS_PER_MS));
            readings.add(detail("rate", Unit.PER_SECOND, lap.messagesPerSecond()));
        } else {
            readings.add(new Reading(new Figure("rate", Unit.PER_SECOND, target), lap.messagesPerSecond()));
        }
        readings.add(new Reading(
                new Figure("broker CPU a message", Unit.MICROSECONDS, cpuTarget), lap.brokerCpuUsPerMessage()));
        readings.add(detail("client CPU a message", Unit.MICROSECONDS, lap.clientCpuUsPerMessage()));
        readings.add(detail("unconsumed at the last confirm", Unit.COUNT, (double) lead));
        return readings;
    }

    private static Reading detail(String name, Unit unit, double value) {
        return new Reading(new Figure(name, unit, new Detail()), value);
    }
}
