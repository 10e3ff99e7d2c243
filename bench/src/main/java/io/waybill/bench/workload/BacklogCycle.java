package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.BrokerSetup;
import io.waybill.bench.check.DeliveryFaults;
import io.waybill.bench.load.LoadClient;
import io.waybill.bench.load.LoadConsumers;
import io.waybill.bench.load.LoadProducers;
import io.waybill.bench.load.TrafficShape;
import io.waybill.bench.load.TrafficShape.Receiving;
import io.waybill.bench.load.TrafficShape.Sending;
import io.waybill.bench.workload.BenchWorkload.Installer;
import io.waybill.bench.workload.Stopwatch.Lap;
import jakarta.jms.JMSException;
import java.io.IOException;

/** What it took to fill a queue on a small heap, to come back from kill -9 with it, and to drain it. */
record BacklogCycle(Lap fill, double restartSeconds, Lap drain, long peakAnonymousKb, DeliveryFaults faults) {
    static final TrafficShape SHAPE =
            TrafficShape.of(4, Sending.TRANSACTED, Receiving.OPTIMIZED_ACK).withBodyBytes(200);

    private static final String QUEUE = "backlog";
    /** Memory is read this often, in messages. */
    private static final long SAMPLE_INTERVAL = 250_000;

    static BacklogCycle measure(Installer installer, RunParameters method, TrafficShape shape, long messages)
            throws IOException, JMSException, InterruptedException {
        try (BrokerInstallation broker = installer.install(BrokerSetup.SMALL_HEAP)) {
            method.start(broker);
            long peakKb = 0;
            Lap fill;
            long[] sentByProducer;
            try (LoadClient client = method.clientOf(broker)) {
                LoadProducers producers = new LoadProducers(client, shape, QUEUE);
                Stopwatch stopwatch = new Stopwatch(broker);
                while (producers.sent() < messages) {
                    producers.send(Math.min(SAMPLE_INTERVAL, messages - producers.sent()));
                    peakKb = Math.max(peakKb, broker.anonymousMemoryKb());
                }
                fill = stopwatch.stop(messages);
                sentByProducer = producers.sentByProducer();
            }

            broker.kill(broker.ports().openWire());
            long launchNs = System.nanoTime();
            method.start(broker);
            try (LoadClient client = method.clientOf(broker)) {
                LoadConsumers consumers = LoadConsumers.ofBacklog(client, shape, QUEUE);
                consumers.start();
                consumers.awaitConsumed(1);
                double restartSeconds = Stopwatch.secondsSince(launchNs);

                long consumedAtStart = consumers.consumed();
                Stopwatch stopwatch = new Stopwatch(broker);
                while (consumers.consumed() < messages) {
                    consumers.awaitConsumed(Math.min(consumers.consumed() + SAMPLE_INTERVAL, messages));
                    peakKb = Math.max(peakKb, broker.anonymousMemoryKb());
                }
                Lap drain = stopwatch.stop(consumers.consumed() - consumedAtStart);
                return new BacklogCycle(fill, restartSeconds, drain, peakKb, consumers.finish(sentByProducer));
            }
        }
    }
}
