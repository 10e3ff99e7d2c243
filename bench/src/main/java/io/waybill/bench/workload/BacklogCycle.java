package io.waybill.bench.workload;

import io.waybill.bench.broker.Instance;
import io.waybill.bench.broker.Setup;
import io.waybill.bench.check.Verdict;
import io.waybill.bench.load.Client;
import io.waybill.bench.load.Consumers;
import io.waybill.bench.load.Producers;
import io.waybill.bench.load.Shape;
import io.waybill.bench.load.Shape.Receiving;
import io.waybill.bench.load.Shape.Sending;
import io.waybill.bench.workload.Stopwatch.Lap;
import io.waybill.bench.workload.Workload.Installer;
import jakarta.jms.JMSException;
import java.io.IOException;

/** What it took to fill a queue on a small heap, to come back from kill -9 with it, and to drain it. */
record BacklogCycle(Lap fill, double restartSeconds, Lap drain, long peakAnonymousKb, Verdict verdict) {
    static final Shape SHAPE =
            Shape.of(4, Sending.TRANSACTED, Receiving.OPTIMIZED_ACK).withBodyBytes(200);

    private static final String QUEUE = "backlog";
    /** Memory is read this often, in messages. */
    private static final long SAMPLE_INTERVAL = 250_000;

    static BacklogCycle measure(Installer installer, Method method, Shape shape, long messages)
            throws IOException, JMSException, InterruptedException {
        try (Instance broker = installer.install(Setup.SMALL_HEAP)) {
            method.start(broker);
            long peakKb = 0;
            Lap fill;
            long[] sentByProducer;
            try (Client client = method.clientOf(broker)) {
                Producers producers = new Producers(client, shape, QUEUE);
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
            try (Client client = method.clientOf(broker)) {
                Consumers consumers = Consumers.ofBacklog(client, shape, QUEUE);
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
