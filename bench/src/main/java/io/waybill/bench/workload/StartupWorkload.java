package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.BrokerSetup;
import io.waybill.bench.load.LoadClient;
import io.waybill.bench.load.LoadConsumers;
import io.waybill.bench.load.LoadProducers;
import io.waybill.bench.load.TrafficShape;
import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.TimesPeer;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.Measurement.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;

/** How soon a new broker is of use. */
final class StartupWorkload implements BenchWorkload.Fresh {
    private static final Metric FIRST_SEND =
            new Metric("start to first confirmed send", Unit.SECONDS, new TimesPeer(1.4));

    @Override
    public String name() {
        return "startup";
    }

    @Override
    public String description() {
        return "from launching the process on an empty data folder until it confirms a persistent send";
    }

    @Override
    public Measurement run(Installer installer, RunParameters method)
            throws IOException, JMSException, InterruptedException {
        try (BrokerInstallation broker = installer.install(BrokerSetup.STANDARD);
                LoadClient client = method.clientOf(broker)) {
            long launchNs = System.nanoTime();
            method.start(broker);
            LoadProducers producer = new LoadProducers(client, TrafficShape.ONE_BY_ONE, name());
            producer.send(1);
            Reading reading = new Reading(FIRST_SEND, Stopwatch.secondsSince(launchNs));

            LoadConsumers consumer = LoadConsumers.ofBacklog(client, TrafficShape.ONE_BY_ONE, name());
            consumer.start();
            consumer.awaitConsumed(1);
            return new Measurement(List.of(reading), consumer.finish(producer.sentByProducer()));
        }
    }
}
