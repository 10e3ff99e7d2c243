package io.waybill.bench.workload;

import io.waybill.bench.broker.Instance;
import io.waybill.bench.broker.Setup;
import io.waybill.bench.check.Verdict;
import io.waybill.bench.load.Client;
import io.waybill.bench.load.Consumers;
import io.waybill.bench.load.Producers;
import io.waybill.bench.load.Searcher;
import io.waybill.bench.load.Shape;
import io.waybill.bench.report.Figure;
import io.waybill.bench.report.Figure.Bound;
import io.waybill.bench.report.Figure.Detail;
import io.waybill.bench.report.Figure.Unit;
import io.waybill.bench.workload.Outcome.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** How soon a search among many traced messages answers, and whether paced delivery feels it. */
record TraceSearch(Shape passing, Steady paced) implements Workload.Fresh {
    private static final String PASSED = "passed";
    private static final int GROWTH = 10;
    private static final int BODY_BYTES = 200;
    private static final int SAMPLES = 50;
    private static final long PAUSE_MS = 100;
    private static final double NS_PER_MS = 1e6;
    private static final Figure SEARCH_P99 = new Figure("search p99", Unit.MILLISECONDS, new Bound(100));
    private static final Figure ADDED = new Figure("added to delivery p99", Unit.MILLISECONDS, new Bound(5));
    private static final Figure SEARCH_P50 = new Figure("search p50", Unit.MILLISECONDS, new Detail());
    private static final Figure QUIET_P99 =
            new Figure("delivery p99 without searches", Unit.MILLISECONDS, new Detail());

    @Override
    public String name() {
        return "trace-search";
    }

    @Override
    public String description() {
        return "ten backlogs' worth of messages pass; then " + paced.name() + " runs without searches, and beside"
                + " searches for an id, a group and a key that nothing has";
    }

    @Override
    public Outcome run(Installer installer, Method method) throws IOException, JMSException, InterruptedException {
        try (Instance broker = installer.install(Setup.SMALL_HEAP)) {
            method.start(broker);
            Searcher searcher = new Searcher(broker.ports().http());
            List<String> ids = new ArrayList<>();
            Verdict passed = fill(broker, method, searcher, ids);
            Outcome quiet = paced.run(broker, method, Method.RAMP, method.measured());

            FutureTask<Outcome> delivery =
                    new FutureTask<>(() -> paced.run(broker, method, Method.RAMP, method.measured()));
            new Thread(delivery, "delivery").start();
            Histogram searchesNs = searchUntilDone(searcher, ids, delivery);
            Outcome searched = delivery.get();
            return new Outcome(
                    List.of(
                            new Reading(SEARCH_P99, searchesNs.getValueAtPercentile(99) / NS_PER_MS),
                            new Reading(ADDED, Math.max(0, searched.headline() - quiet.headline())),
                            new Reading(SEARCH_P50, searchesNs.getValueAtPercentile(50) / NS_PER_MS),
                            new Reading(QUIET_P99, quiet.headline())),
                    passed.plus(quiet.verdict()).plus(searched.verdict()));
        } catch (ExecutionException e) {
            throw new IllegalStateException("delivering beside the searches: " + e.getCause(), e);
        }
    }

    /** Notes ids from all through the history, to be searched for later. */
    private Verdict fill(Instance broker, Method method, Searcher searcher, List<String> ids)
            throws IOException, JMSException, InterruptedException {
        try (Client client = method.clientOf(broker)) {
            Shape shape = passing.withBodyBytes(BODY_BYTES);
            Consumers consumers = new Consumers(client, shape, PASSED);
            Producers producers = new Producers(client, shape, PASSED);
            producers.keepPaceWith(consumers::consumed);
            for (int sample = 0; sample < SAMPLES; sample++) {
                producers.send(GROWTH * method.backlogMessages() / SAMPLES);
                ids.add(searcher.newestIdOn(PASSED));
            }
            consumers.awaitConsumed(producers.sent());
            return consumers.finish(producers.sentByProducer());
        }
    }

    private static Histogram searchUntilDone(Searcher searcher, List<String> ids, FutureTask<Outcome> delivery)
            throws IOException, InterruptedException {
        Histogram searchesNs = new Histogram(3);
        for (int turn = 0; !delivery.isDone(); turn++) {
            long startNs = System.nanoTime();
            switch (turn % 3) {
                case 0 -> searcher.find(ids.get(turn % ids.size()), true);
                case 1 -> searcher.find("g" + turn % SAMPLES, true);
                default -> searcher.find("absent-" + turn, false);
            }
            searchesNs.recordValue(System.nanoTime() - startNs);
            TimeUnit.MILLISECONDS.sleep(PAUSE_MS);
        }
        return searchesNs;
    }
}
