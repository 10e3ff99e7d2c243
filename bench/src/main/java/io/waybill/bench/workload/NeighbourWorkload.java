package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.BrokerSetup;
import io.waybill.bench.load.LoadClient;
import io.waybill.bench.load.NeighbourSender;
import io.waybill.bench.load.SlowStep;
import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.Bound;
import io.waybill.bench.report.Metric.Detail;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.BenchWorkload.Installer;
import io.waybill.bench.workload.Measurement.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** What one client's costly step does to a blocking sender that has nothing to do with it. */
record NeighbourWorkload(SlowStep step) implements BenchWorkload.Fresh {
    private static final Metric WAIT = new Metric("longest wait", Unit.MILLISECONDS, new Bound(100));
    private static final Metric RATE_KEPT = new Metric("rate kept", Unit.PERCENT, new Bound(50));
    private static final Metric WAIT_ALONE = new Metric("longest wait, undisturbed", Unit.MILLISECONDS, new Detail());
    private static final Metric RATE_ALONE = new Metric("rate, undisturbed", Unit.PER_SECOND, new Detail());
    private static final Metric DURATION = new Metric("the step took", Unit.SECONDS, new Detail());
    private static final Metric SIZE = new Metric("messages in the step", Unit.COUNT, new Detail());

    private static final long WARM_UP_MS = 5_000;
    private static final long UNDISTURBED_MS = 3_000;
    /** A rate is taken over at least this long, however quick the step. */
    private static final long SHORTEST_MS = 1_000;
    /** The broker may still be at work when the client has its answer. */
    private static final long AFTERMATH_MS = 3_000;

    @Override
    public String name() {
        return "neighbour-" + step.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    @Override
    public String description() {
        return "a blocking sender in a process of its own, on another queue, while, at scale 1, " + step.description();
    }

    @Override
    public Measurement run(Installer installer, RunParameters method)
            throws IOException, JMSException, InterruptedException {
        try (BrokerInstallation broker = installer.install(BrokerSetup.STANDARD);
                LoadClient client = method.clientOf(broker)) {
            method.start(broker);
            SlowStep.Prepared prepared = step.prepare(client, method.scale());
            try (NeighbourSender neighbour = new NeighbourSender(client)) {
                neighbour.lapAfter(WARM_UP_MS);
                NeighbourSender.Lap alone = neighbour.lapAfter(UNDISTURBED_MS);

                long startNs = System.nanoTime();
                prepared.action().run(method.measured());
                double seconds = Stopwatch.secondsSince(startNs);
                NeighbourSender.Lap during = neighbour.lapAfter(SHORTEST_MS - (long) (1_000 * seconds));
                NeighbourSender.Lap after = neighbour.lapAfter(AFTERMATH_MS);
                client.throwIfFailed();
                return new Measurement(
                        List.of(
                                new Reading(WAIT, Math.max(during.longestWaitMs(), after.longestWaitMs())),
                                new Reading(RATE_KEPT, 100 * during.sendsPerSecond() / alone.sendsPerSecond()),
                                new Reading(WAIT_ALONE, alone.longestWaitMs()),
                                new Reading(RATE_ALONE, alone.sendsPerSecond()),
                                new Reading(DURATION, seconds),
                                new Reading(SIZE, prepared.messages())),
                        neighbour.finish());
            }
        }
    }
}
