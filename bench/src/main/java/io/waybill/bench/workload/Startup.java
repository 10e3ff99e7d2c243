package io.waybill.bench.workload;

import io.waybill.bench.broker.Instance;
import io.waybill.bench.broker.Setup;
import io.waybill.bench.load.Client;
import io.waybill.bench.load.Consumers;
import io.waybill.bench.load.Producers;
import io.waybill.bench.load.Shape;
import io.waybill.bench.report.Figure;
import io.waybill.bench.report.Figure.TimesPeer;
import io.waybill.bench.report.Figure.Unit;
import io.waybill.bench.workload.Outcome.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;

/** How soon a new broker is of use. */
final class Startup implements Workload.Fresh {
    private static final Figure FIRST_SEND =
            new Figure("start to first confirmed send", Unit.SECONDS, new TimesPeer(1.4));

    @Override
    public String name() {
        return "startup";
    }

    @Override
    public String description() {
        return "from launching the process on an empty data folder until it confirms a persistent send";
    }

    @Override
    public Outcome run(Installer installer, Method method) throws IOException, JMSException, InterruptedException {
        try (Instance broker = installer.install(Setup.STANDARD);
                Client client = method.clientOf(broker)) {
            long launchNs = System.nanoTime();
            method.start(broker);
            Producers producer = new Producers(client, Shape.ONE_BY_ONE, name());
            producer.send(1);
            Reading reading = new Reading(FIRST_SEND, Stopwatch.secondsSince(launchNs));

            Consumers consumer = Consumers.ofBacklog(client, Shape.ONE_BY_ONE, name());
            consumer.start();
            consumer.awaitConsumed(1);
            return new Outcome(List.of(reading), consumer.finish(producer.sentByProducer()));
        }
    }
}
