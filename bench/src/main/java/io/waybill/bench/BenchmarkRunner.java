package io.waybill.bench;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.BrokerProduct;
import io.waybill.bench.broker.BrokerSetup;
import io.waybill.bench.broker.WaybillProduct;
import io.waybill.bench.report.Results;
import io.waybill.bench.workload.BenchWorkload;
import io.waybill.bench.workload.BenchWorkloads;
import io.waybill.bench.workload.Measurement;
import io.waybill.bench.workload.Measurement.Reading;
import io.waybill.bench.workload.RunParameters;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Lets the brokers take turns at each workload, round after round, with one of them running at a time.
 *
 * <p>A peer's fault goes into its cell and the rest goes on. Waybill's first fault ends the benchmark.
 */
final class BenchmarkRunner implements AutoCloseable {
    /** Code compiled for one workload is thrown out by the next, so the warm-up visits each of them twice. */
    private static final int WARM_UP_PASSES = 2;

    /** With less time than this for each visit, connecting would take longer than sending, so there is one pass. */
    private static final Duration SHORTEST_REPEATED_VISIT = Duration.ofSeconds(1);

    private record Turn(BrokerProduct broker, BenchWorkload workload) {}

    /** Identifies a warmed process. */
    private record WarmKey(BrokerProduct broker, BrokerSetup setup) {
        static WarmKey of(BrokerProduct broker, BenchWorkload.Warm workload) {
            return new WarmKey(broker, broker.relevantPartOf(workload.setup()));
        }

        boolean isCluster() {
            return setup.nodes() > 1;
        }
    }

    private final List<BrokerProduct> brokers;
    private final List<BenchWorkload> workloads;
    private final RunParameters method;
    private final Workspace workspace;
    private final Results results;
    private final Map<WarmKey, BrokerInstallation> warmed = new LinkedHashMap<>();
    /** Turns that broke off once, and are not given the time to do it again. */
    private final Set<Turn> abandoned = new HashSet<>();

    private boolean waybillFailed;

    BenchmarkRunner(
            List<BrokerProduct> brokers,
            List<BenchWorkload> workloads,
            RunParameters method,
            Workspace workspace,
            Results results) {
        this.brokers = brokers;
        this.workloads = workloads;
        this.method = method;
        this.workspace = workspace;
        this.results = results;
    }

    /** Returns whether Waybill came through without a fault. */
    boolean play() throws IOException, InterruptedException {
        for (int round = 1; round <= method.rounds(); round++) {
            for (BenchWorkload workload : workloads) {
                for (BrokerProduct broker : brokers) {
                    Turn turn = new Turn(broker, workload);
                    if (BenchWorkloads.runsOn(workload, broker)) {
                        take(turn, round);
                    }
                    if (waybillFailed) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    /** A cluster takes all its rounds in the first. Thawed, it would elect a leader that has not been warmed as one. */
    private void take(Turn turn, int round) throws IOException, InterruptedException {
        if (!(turn.workload() instanceof BenchWorkload.Warm warm)
                || !WarmKey.of(turn.broker(), warm).isCluster()) {
            measure(turn, "round " + round);
        } else if (round == 1) {
            for (int each = 1; each <= method.rounds() && !waybillFailed; each++) {
                measure(turn, "round " + each);
            }
            discard(WarmKey.of(turn.broker(), warm));
        }
    }

    private void measure(Turn turn, String round) throws IOException, InterruptedException {
        if (abandoned.contains(turn)) {
            return;
        }
        Measurement outcome;
        try {
            outcome = turn.workload() instanceof BenchWorkload.Warm warm
                    ? runWarm(turn.broker(), warm)
                    : runFresh(turn.broker(), (BenchWorkload.Fresh) turn.workload());
        } catch (IOException | JMSException | IllegalStateException e) {
            abandoned.add(turn);
            fault(turn, round + " broke off: " + e.getMessage());
            if (turn.workload() instanceof BenchWorkload.Warm warm) {
                discard(WarmKey.of(turn.broker(), warm));
            }
            return;
        }
        for (Reading reading : outcome.readings()) {
            results.add(turn.workload().name(), turn.broker().name(), reading.metric(), reading.value());
        }
        String metrics = outcome.readings().stream()
                .map(reading ->
                        reading.metric().name() + " " + reading.metric().unit().format(reading.value()))
                .collect(Collectors.joining(", "));
        announce(turn.broker(), turn.workload().name() + ", " + round + ": " + metrics);
        judge(turn, round, outcome);
    }

    private Measurement runFresh(BrokerProduct broker, BenchWorkload.Fresh workload)
            throws IOException, JMSException, InterruptedException {
        return workload.run(setup -> workspace.install(broker, setup), method);
    }

    private Measurement runWarm(BrokerProduct broker, BenchWorkload.Warm workload)
            throws IOException, JMSException, InterruptedException {
        WarmKey key = WarmKey.of(broker, workload);
        BrokerInstallation instance = warmed.get(key);
        if (instance == null) {
            instance = workspace.install(broker, key.setup());
            warmed.put(key, instance);
            method.start(instance);
            warmUp(key, instance, workload);
        }
        instance.resume();
        Measurement outcome = workload.run(instance, method, RunParameters.RAMP, method.measured());
        if (!key.isCluster()) {
            instance.pause();
        }
        return outcome;
    }

    private void warmUp(WarmKey key, BrokerInstallation instance, BenchWorkload next)
            throws IOException, InterruptedException {
        if (method.warmUp().isZero()) {
            return;
        }
        List<BenchWorkload.Warm> sharing = workloads.stream()
                .filter(workload -> !abandoned.contains(new Turn(key.broker(), workload)))
                .filter(workload -> BenchWorkloads.runsOn(workload, key.broker()))
                .filter(BenchWorkload.Warm.class::isInstance)
                .map(BenchWorkload.Warm.class::cast)
                .filter(workload -> WarmKey.of(key.broker(), workload).equals(key))
                .toList();
        // The nodes of a cluster share the cores, and each compiles its own code.
        Duration warmUp = method.warmUp().multipliedBy(key.setup().nodes());
        announce(key.broker(), "warming up for " + warmUp.toSeconds() + " s");
        Duration share = warmUp.dividedBy(sharing.size());
        int passes = share.dividedBy(SHORTEST_REPEATED_VISIT) < WARM_UP_PASSES ? 1 : WARM_UP_PASSES;
        for (int pass = 0; pass < passes; pass++) {
            for (BenchWorkload.Warm workload : sharing) {
                Turn turn = new Turn(key.broker(), workload);
                try {
                    if (!abandoned.contains(turn)) {
                        judge(turn, "warm-up", workload.run(instance, method, Duration.ZERO, share.dividedBy(passes)));
                    }
                } catch (JMSException | IllegalStateException e) {
                    if (workload.equals(next) || !instance.isAlive()) {
                        throw new IllegalStateException(
                                "warming up with " + workload.name() + ": " + e.getMessage(), e);
                    }
                    // What a peer cannot do must not cost it the other workloads.
                    abandoned.add(turn);
                    fault(turn, "warm-up broke off: " + e.getMessage());
                }
            }
        }
    }

    private void judge(Turn turn, String when, Measurement outcome) {
        if (!outcome.faults().isClean()) {
            fault(turn, when + ": " + outcome.faults().describe());
        }
    }

    private void fault(Turn turn, String description) {
        results.addFault(turn.workload().name(), turn.broker().name(), description);
        announce(turn.broker(), "FAULT in " + turn.workload().name() + ", " + description);
        waybillFailed |= isWaybill(turn.broker());
    }

    private void discard(WarmKey key) throws IOException, InterruptedException {
        BrokerInstallation instance = warmed.remove(key);
        if (instance != null) {
            instance.close();
        }
    }

    @Override
    public void close() throws IOException, InterruptedException {
        for (WarmKey key : List.copyOf(warmed.keySet())) {
            discard(key);
        }
    }

    private static boolean isWaybill(BrokerProduct broker) {
        return broker.name().equals(WaybillProduct.NAME);
    }

    private static void announce(BrokerProduct broker, String news) {
        LocalTime now = LocalTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.SECONDS);
        System.err.printf("%tT %-8s %s%n", now, broker.name(), news);
    }
}
