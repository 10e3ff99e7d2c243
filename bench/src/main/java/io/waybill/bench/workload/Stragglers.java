package io.waybill.bench.workload;

import io.waybill.bench.broker.Instance;
import io.waybill.bench.broker.Setup;
import io.waybill.bench.check.Verdict;
import io.waybill.bench.load.Client;
import io.waybill.bench.load.Consumers;
import io.waybill.bench.load.Producers;
import io.waybill.bench.load.Shape;
import io.waybill.bench.report.Figure;
import io.waybill.bench.report.Figure.Bound;
import io.waybill.bench.report.Figure.Detail;
import io.waybill.bench.report.Figure.Unit;
import io.waybill.bench.workload.Outcome.Reading;
import jakarta.jms.JMSException;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Whether a few unconsumed messages keep the store from giving back the space around them. */
record Stragglers(Shape passing) implements Workload.Fresh {
    private static final int GROWTH = 10;
    private static final int ONE_IN = 100_000;
    private static final int TARGET_MB = 200;
    private static final int SHRINK_LIMIT_SECONDS = 120;
    private static final double BYTES_PER_MB = 1_024 * 1_024;

    private static final Figure STORE = new Figure("store size", Unit.MEGABYTES, new Bound(TARGET_MB));
    private static final Figure WAIT = new Figure("wait for the store to shrink", Unit.SECONDS, new Detail());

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
    public Outcome run(Installer installer, Method method) throws IOException, JMSException, InterruptedException {
        try (Instance broker = installer.install(Setup.STANDARD);
                Client client = method.clientOf(broker)) {
            method.start(broker);
            Producers stragglers = new Producers(client, Shape.ONE_BY_ONE, "staying");
            Consumers consumers = new Consumers(client, passing, "passing");
            Producers producers = new Producers(client, passing, "passing");
            producers.keepPaceWith(consumers::consumed);
            while (producers.sent() < GROWTH * method.backlogMessages()) {
                stragglers.send(1);
                producers.send(ONE_IN);
            }
            consumers.awaitConsumed(producers.sent());
            Verdict passed = consumers.finish(producers.sentByProducer());

            List<Reading> readings = awaitShrinking(broker.dataFolder().toFile());

            Consumers latecomer = Consumers.ofBacklog(client, Shape.ONE_BY_ONE, "staying");
            latecomer.start();
            latecomer.awaitConsumed(stragglers.sent());
            return new Outcome(readings, passed.plus(latecomer.finish(stragglers.sentByProducer())));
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
                : Stream.of(children).mapToLong(Stragglers::bytesOutsideTrace).sum();
    }
}
