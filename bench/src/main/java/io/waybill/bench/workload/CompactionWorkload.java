package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.BrokerSetup;
import io.waybill.bench.check.DeliveryFaults;
import io.waybill.bench.load.LoadClient;
import io.waybill.bench.load.LoadConsumers;
import io.waybill.bench.load.LoadProducers;
import io.waybill.bench.load.TrafficShape;
import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.Bound;
import io.waybill.bench.report.Metric.Detail;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.Measurement.Reading;
import jakarta.jms.JMSException;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Whether a few unconsumed messages keep the store from giving back the space around them. */
record CompactionWorkload(TrafficShape passing) implements BenchWorkload.Fresh {
    private static final int GROWTH = 10;
    private static final int ONE_IN = 100_000;
    private static final int TARGET_MB = 200;
    private static final int SHRINK_LIMIT_SECONDS = 120;
    private static final double BYTES_PER_MB = 1_024 * 1_024;

    private static final Metric STORE = new Metric("store size", Unit.MEGABYTES, new Bound(TARGET_MB));
    private static final Metric WAIT = new Metric("wait for the store to shrink", Unit.SECONDS, new Detail());

    @Override
    public String name() {
        return "stragglers";
    }

    @Override
    public String description() {
        return "ten backlogs' worth of 1 KiB messages pass one queue, while 1 in 100,000 goes to a queue without"
                + " consumers; the store, less its `trace` folder, then has " + SHRINK_LIMIT_SECONDS + " s to shrink";
    }

    @Override
    public Measurement run(Installer installer, RunParameters method)
            throws IOException, JMSException, InterruptedException {
        try (BrokerInstallation broker = installer.install(BrokerSetup.STANDARD);
                LoadClient client = method.clientOf(broker)) {
            method.start(broker);
            LoadProducers stragglers = new LoadProducers(client, TrafficShape.ONE_BY_ONE, "staying");
            LoadConsumers consumers = new LoadConsumers(client, passing, "passing");
            LoadProducers producers = new LoadProducers(client, passing, "passing");
            producers.keepPaceWith(consumers::consumed);
            while (producers.sent() < GROWTH * method.backlogMessages()) {
                stragglers.send(1);
                producers.send(ONE_IN);
            }
            consumers.awaitConsumed(producers.sent());
            DeliveryFaults passed = consumers.finish(producers.sentByProducer());

            List<Reading> readings = awaitShrinking(broker.dataFolder().toFile());

            LoadConsumers latecomer = LoadConsumers.ofBacklog(client, TrafficShape.ONE_BY_ONE, "staying");
            latecomer.start();
            latecomer.awaitConsumed(stragglers.sent());
            return new Measurement(readings, passed.plus(latecomer.finish(stragglers.sentByProducer())));
        }
    }

    private static List<Reading> awaitShrinking(File store) throws InterruptedException {
        int waitedSeconds = 0;
        double sizeMb = bytesOutsideTrace(store) / BYTES_PER_MB;
        while (sizeMb > TARGET_MB && waitedSeconds < SHRINK_LIMIT_SECONDS) {
            TimeUnit.SECONDS.sleep(1);
            waitedSeconds++;
            sizeMb = bytesOutsideTrace(store) / BYTES_PER_MB;
        }
        return List.of(new Reading(STORE, sizeMb), new Reading(WAIT, waitedSeconds));
    }

    /** Uses {@link File}, which counts a file that compaction has just deleted as empty instead of throwing. */
    private static long bytesOutsideTrace(File file) {
        File[] children = file.listFiles(child -> !child.getName().equals("trace"));
        return children == null
                ? file.length()
                : Stream.of(children)
                        .mapToLong(CompactionWorkload::bytesOutsideTrace)
                        .sum();
    }
}
