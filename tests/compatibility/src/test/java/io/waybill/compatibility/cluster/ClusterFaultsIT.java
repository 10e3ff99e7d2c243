package io.waybill.compatibility.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.compatibility.fixture.Cluster;
import io.waybill.compatibility.fixture.Member;
import io.waybill.compatibility.fixture.SharedCluster;
import io.waybill.compatibility.fixture.WaybillOnly;
import io.waybill.compatibility.history.History;
import io.waybill.compatibility.history.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Stock clients work through one fault after another, and their history is checked. {@code -Dcluster.faults=200} makes
 * a long run. {@code -Dcluster.seed} repeats a run's faults, though not what the clients were doing at each.
 */
@WaybillOnly("Classic has no replicated store")
@ResourceLock(SharedCluster.LOCK)
class ClusterFaultsIT {
    private static final List<Fault> SHORT_RUN = List.of(
            Fault.KILL_LEADER,
            Fault.KILL_ALL,
            Fault.FREEZE_LEADER,
            Fault.ISOLATE_LEADER,
            Fault.DEAFEN_LEADER,
            Fault.WIPE_FOLLOWER);

    private static final List<Fault> KINDS = Stream.of(Fault.values())
            .filter(fault -> fault.name().matches(System.getProperty("cluster.kinds", ".*")))
            .toList();

    private static final Duration PRODUCERS_PAUSE = Duration.ofMillis(Long.getLong("cluster.pauseMs", 20));

    /** Spans an election, so that some faults end before it, some during it and some after it. */
    private static final int MAX_FAULT_MS = 2500;

    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    private final Integer count = Integer.getInteger("cluster.faults");
    private final long seed = Long.getLong("cluster.seed", count == null ? 1 : System.currentTimeMillis());
    private final Random random = new Random(seed);

    /** Every wait in it has a limit of its own. */
    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void nothingConfirmedIsLostNothingUnsentAppearsGroupsKeepTheirOrderAndRepeatsAreMarked() throws Exception {
        Cluster cluster = shared.get();
        Map<Fault, Integer> struck = new EnumMap<>(Fault.class);
        List<Fault> faults = count == null ? SHORT_RUN : shuffledRounds(count);
        Instant deadline = Instant.now().plusSeconds(Long.getLong("cluster.seconds", Integer.MAX_VALUE));
        say("seed " + seed + ", " + faults.size() + " faults");
        try (Workload workload = Workload.start(cluster.openWirePorts(), "faults", PRODUCERS_PAUSE)) {
            workload.awaitProgress();
            for (int done = 0; done < faults.size() && Instant.now().isBefore(deadline); done++) {
                Fault fault = faults.get(done);
                suffer(done + 1, fault, cluster, workload);
                struck.merge(fault, 1, Integer::sum);
            }
            History history = workload.finishAndCheck();
            say("no violation after " + struck + ": " + history.summary());
        }
        assertThat(cluster.leader().get("/queues").findValuesAsText("name")).doesNotContain("ActiveMQ.DLQ");
    }

    /** The next fault waits until every node has caught up, because a wiped node is no part of a majority till then. */
    private void suffer(int number, Fault fault, Cluster cluster, Workload workload) throws Exception {
        Member leader = cluster.leader();
        List<Member> followers = cluster.allBut(leader);
        int victim = random.nextInt(2);
        boolean untilServed = fault.service == Fault.Service.GOES_ON && (count == null || random.nextInt(3) > 0);
        int lastsMs = count == null ? 0 : random.nextInt(MAX_FAULT_MS);
        boolean deliverLate = random.nextBoolean();
        say("%d. %s (leader %s, follower %s) for %d ms%s"
                .formatted(
                        number,
                        fault,
                        leader,
                        followers.get(victim),
                        lastsMs,
                        untilServed ? ", and until served" : ""));

        fault.blow.strike(cluster, leader, followers.get(victim), followers.get(1 - victim));
        Thread.sleep(lastsMs);
        if (untilServed) {
            workload.awaitProgress();
        }

        if (deliverLate) {
            cluster.deliverWhatWasBlocked();
        }
        cluster.mend();
        workload.awaitProgress();
    }

    /** Every kind comes once before any comes again. */
    private List<Fault> shuffledRounds(int length) {
        assertThat(KINDS).as("the faults that cluster.kinds matches").isNotEmpty();
        List<Fault> faults = new ArrayList<>();
        while (faults.size() < length) {
            List<Fault> round = new ArrayList<>(KINDS);
            Collections.shuffle(round, random);
            faults.addAll(round);
        }
        return faults.subList(0, length);
    }

    private static void say(String line) {
        System.out.println(Instant.now() + " ClusterFaultsIT: " + line);
    }
}
