package io.waybill.bench.workload;

import io.waybill.bench.broker.Instance;
import io.waybill.bench.broker.Setup;
import io.waybill.bench.check.Verdict;
import io.waybill.bench.load.Client;
import io.waybill.bench.load.Consumers;
import io.waybill.bench.load.Producers;
import io.waybill.bench.load.Searcher;
import io.waybill.bench.report.Figure;
import io.waybill.bench.report.Figure.Bound;
import io.waybill.bench.report.Figure.Detail;
import io.waybill.bench.report.Figure.Unit;
import io.waybill.bench.workload.Outcome.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** What the trace takes from a busy queue's rate, and from the disk. */
record TraceCost(Steady load) implements Workload.Fresh {
    private static final String WEIGHED = "weighed";
    private static final Figure RATE_KEPT = new Figure("rate kept", Unit.PERCENT, new Bound(90));
    private static final Figure BYTES = new Figure("disk a message", Unit.BYTES, new Bound(150));
    private static final Figure RATE_ON = new Figure("rate with the trace", Unit.PER_SECOND, new Detail());
    private static final Figure RATE_OFF = new Figure("rate without it", Unit.PER_SECOND, new Detail());

    @Override
    public String name() {
        return "trace-cost";
    }

    @Override
    public String description() {
        return load.name() + " with the trace off, on, on and off; then a backlog's worth more, to weigh the trace";
    }

    @Override
    public Outcome run(Installer installer, Method method) throws IOException, JMSException, InterruptedException {
        try (Instance off = installer.install(Setup.UNTRACED);
                Instance on = installer.install(Setup.STANDARD)) {
            Verdict verdict = Verdict.CLEAN;
            for (Instance broker : List.of(on, off)) {
                method.start(broker);
                verdict = verdict.plus(
                        leg(broker, method, method.warmUp().dividedBy(2)).verdict());
            }
            double rateOn = 0;
            double rateOff = 0;
            for (boolean traced : List.of(false, true, true, false)) {
                Outcome leg = leg(traced ? on : off, method, method.measured());
                rateOn += traced ? leg.headline() / 2 : 0;
                rateOff += traced ? 0 : leg.headline() / 2;
                verdict = verdict.plus(leg.verdict());
            }
            on.resume();
            Outcome weight = weigh(on, method);
            return new Outcome(
                    List.of(
                            new Reading(RATE_KEPT, 100 * rateOn / rateOff),
                            new Reading(BYTES, weight.headline()),
                            new Reading(RATE_ON, rateOn),
                            new Reading(RATE_OFF, rateOff)),
                    verdict.plus(weight.verdict()));
        }
    }

    private Outcome leg(Instance broker, Method method, Duration measured)
            throws IOException, JMSException, InterruptedException {
        broker.resume();
        Outcome outcome = load.run(broker, method, Method.RAMP, measured);
        broker.pause();
        return outcome;
    }

    private Outcome weigh(Instance broker, Method method) throws IOException, JMSException, InterruptedException {
        try (Client client = method.clientOf(broker)) {
            Consumers consumers = new Consumers(client, load.shape(), WEIGHED);
            Producers producers = new Producers(client, load.shape(), WEIGHED);
            producers.keepPaceWith(consumers::consumed);
            long before = traceBytes(broker);
            producers.send(method.backlogMessages());
            consumers.awaitConsumed(producers.sent());
            Verdict verdict = consumers.finish(producers.sentByProducer());
            double bytesEach = (double) (traceBytes(broker) - before) / producers.sent();
            return new Outcome(List.of(new Reading(BYTES, bytesEach)), verdict);
        }
    }

    private static long traceBytes(Instance broker) throws IOException {
        // A search waits until the trace has written everything, and shows that it kept up without a gap.
        new Searcher(broker.ports().http()).find("g0", true);
        try (Stream<Path> files = Files.list(broker.dataFolder().resolve("trace"))) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }
}
