package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.BrokerSetup;
import io.waybill.bench.load.LoadClient;
import io.waybill.bench.load.LoadConsumers;
import io.waybill.bench.load.LoadProducers;
import io.waybill.bench.load.TrafficShape;
import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.Target;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.Measurement.Reading;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Opens a consumer for each message of a backlog. It stops early rather than let the backlog run out. The rest is
 * drained after the clock stops, so that what the closed consumers had prefetched is checked too.
 */
record ReceiveOneWorkload(String name, String description, BrokerSetup setup, TrafficShape shape, Target target)
        implements BenchWorkload.Warm {
    @Override
    public Measurement run(BrokerInstallation broker, RunParameters method, Duration ramp, Duration measured)
            throws JMSException, InterruptedException {
        String queue = broker.newDestination(name);
        int backlog = shape.maxLead();
        try (LoadClient client = method.clientFor(shape, broker)) {
            LoadProducers producers = new LoadProducers(client, shape, queue);
            producers.send(backlog);
            LoadConsumers consumers = LoadConsumers.ofBacklog(client, shape, queue);
            consumers.takeSingly(ramp, backlog / 4);
            long consumedInRamp = consumers.consumed();

            Stopwatch stopwatch = new Stopwatch(broker);
            consumers.takeSingly(measured, backlog * 3L / 4);
            Stopwatch.Lap lap = stopwatch.stop(consumers.consumed() - consumedInRamp);

            consumers.start();
            consumers.awaitConsumed(producers.sent());
            List<Reading> readings = new ArrayList<>();
            readings.add(new Reading(new Metric("rate", Unit.PER_SECOND, target), lap.messagesPerSecond()));
            readings.addAll(SteadyWorkload.costs(lap, new Metric.NoTarget()));
            return new Measurement(readings, consumers.finish(producers.sentByProducer()));
        }
    }
}
