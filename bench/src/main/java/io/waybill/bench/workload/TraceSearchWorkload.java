package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.BrokerSetup;
import io.waybill.bench.check.DeliveryFaults;
import io.waybill.bench.load.LoadClient;
import io.waybill.bench.load.LoadConsumers;
import io.waybill.bench.load.LoadProducers;
import io.waybill.bench.load.TraceSearchClient;
import io.waybill.bench.load.TrafficShape;
import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.Bound;
import io.waybill.bench.report.Metric.Detail;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.Measurement.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** How soon a search among many traced messages answers, and whether paced delivery feels it. */
record TraceSearchWorkload(TrafficShape passing, SteadyWorkload paced) implements BenchWorkload.Fresh {
    private static final String PASSED = "passed";
    private static final int GROWTH = 10;
    private static final int BODY_BYTES = 200;
    private static final int SAMPLES = 50;
    private static final long PAUSE_MS = 100;
    private static final double NS_PER_MS = 1e6;
    private static final Metric SEARCH_P99 = new Metric("search p99", Unit.MILLISECONDS, new Bound(100));
    private static final Metric ADDED = new Metric("added to delivery p99", Unit.MILLISECONDS, new Bound(5));
    private static final Metric SEARCH_P50 = new Metric("search p50", Unit.MILLISECONDS, new Detail());
    private static final Metric QUIET_P99 =
            new Metric("delivery p99 without searches", Unit.MILLISECONDS, new Detail());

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
    public Measurement run(Installer installer, RunParameters method)
            throws IOException, JMSException, InterruptedException {
        try (BrokerInstallation broker = installer.install(BrokerSetup.SMALL_HEAP)) {
            method.start(broker);
            TraceSearchClient searcher = new TraceSearchClient(broker.ports().http());
            List<String> ids = new ArrayList<>();
            DeliveryFaults passed = fill(broker, method, searcher, ids);
            Measurement quiet = paced.run(broker, method, RunParameters.RAMP, method.measured());

            FutureTask<Measurement> delivery =
                    new FutureTask<>(() -> paced.run(broker, method, RunParameters.RAMP, method.measured()));
            new Thread(delivery, "delivery").start();
            Histogram searchesNs = searchUntilDone(searcher, ids, delivery);
            Measurement searched = delivery.get();
            return new Measurement(
                    List.of(
                            new Reading(SEARCH_P99, searchesNs.getValueAtPercentile(99) / NS_PER_MS),
                            new Reading(ADDED, Math.max(0, searched.headline() - quiet.headline())),
                            new Reading(SEARCH_P50, searchesNs.getValueAtPercentile(50) / NS_PER_MS),
                            new Reading(QUIET_P99, quiet.headline())),
                    passed.plus(quiet.faults()).plus(searched.faults()));
        } catch (ExecutionException e) {
            throw new IllegalStateException("delivering beside the searches: " + e.getCause(), e);
        }
    }

    /** Notes ids from all through the history, to be searched for later. */
    private DeliveryFaults fill(
            BrokerInstallation broker, RunParameters method, TraceSearchClient searcher, List<String> ids)
            throws IOException, JMSException, InterruptedException {
        try (LoadClient client = method.clientOf(broker)) {
            TrafficShape shape = passing.withBodyBytes(BODY_BYTES);
            LoadConsumers consumers = new LoadConsumers(client, shape, PASSED);
            LoadProducers producers = new LoadProducers(client, shape, PASSED);
            producers.keepPaceWith(consumers::consumed);
            for (int sample = 0; sample < SAMPLES; sample++) {
                producers.send(GROWTH * method.backlogMessages() / SAMPLES);
                ids.add(searcher.newestIdOn(PASSED));
            }
            consumers.awaitConsumed(producers.sent());
            return consumers.finish(producers.sentByProducer());
        }
    }

    private static Histogram searchUntilDone(
            TraceSearchClient searcher, List<String> ids, FutureTask<Measurement> delivery)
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
