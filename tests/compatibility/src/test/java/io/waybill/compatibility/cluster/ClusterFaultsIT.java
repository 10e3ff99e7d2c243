package io.waybill.compatibility.cluster;

import io.waybill.compatibility.fixture.Cluster;
import io.waybill.compatibility.fixture.Link;
import io.waybill.compatibility.fixture.Member;
import io.waybill.compatibility.fixture.SharedCluster;
import io.waybill.compatibility.fixture.WaybillOnly;
import io.waybill.compatibility.load.FaultRun;
import io.waybill.compatibility.load.FaultRun.BrokerFault;
import io.waybill.compatibility.load.Pace;
import io.waybill.compatibility.load.Target;
import io.waybill.compatibility.load.Workload;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The load on three nodes, through cuts of the clients' links and every {@link Fault} of a cluster. */
@WaybillOnly("Classic has no replicated store")
@ResourceLock(SharedCluster.LOCK)
class ClusterFaultsIT {
    private static final List<Fault> SHORT_RUN = List.of(
            Fault.HAND_OVER,
            Fault.KILL_LEADER,
            Fault.KILL_ALL,
            Fault.FREEZE_LEADER,
            Fault.ISOLATE_LEADER,
            Fault.DEAFEN_LEADER,
            Fault.WIPE_FOLLOWER);

    /** Spans an election, so that some faults end before it, some during it and some after it. */
    private static final int MAX_FAULT_MS = 2500;

    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    private final FaultRun run = new FaultRun("cluster");

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a limit of its own.
    void everyConfirmedMessageIsProcessedInOrderAndEveryCommitTakesEffectWholeAndOnce() throws Exception {
        Target target = Target.of(shared.get());
        try (Workload workload = Workload.start("cluster", List.of(target), Pace.STEADY, run.seed)) {
            List<BrokerFault> faults = (FaultRun.isShort() ? SHORT_RUN : List.of(Fault.values()))
                    .stream()
                            .map(fault -> new BrokerFault(fault.name(), () -> suffer(fault, workload, target)))
                            .toList();
            run.run(workload, faults, 1);
        }
    }

    /** It returns once every node has caught up, because a wiped node is no part of a majority till then. */
    private void suffer(Fault fault, Workload workload, Target target) throws Exception {
        Cluster cluster = shared.get();
        Member leader = cluster.leader();
        List<Member> followers = cluster.allBut(leader);
        int victim = run.random.nextInt(2);
        boolean untilServed =
                fault.service == Fault.Service.GOES_ON && (FaultRun.isShort() || run.random.nextInt(3) > 0);
        int lastsMs = FaultRun.isShort() ? 0 : run.random.nextInt(MAX_FAULT_MS);
        boolean deliverLate = run.random.nextBoolean();
        workload.expectFault(
                "%s (leader %s, follower %s) for %d ms%s"
                        .formatted(
                                fault, leader, followers.get(victim), lastsMs, untilServed ? ", and until served" : ""),
                target);

        fault.blow.strike(cluster, leader, followers.get(victim), followers.get(1 - victim));
        Thread.sleep(lastsMs);
        List<Link> toLeader = workload.linksTo(leader.broker());
        if (untilServed) {
            if (fault == Fault.FREEZE_LEADER) {
                // As a load balancer would. By itself the stock client leaves a silent broker only after 30 s.
                toLeader.forEach(Link::refuseReconnects);
                toLeader.forEach(Link::cut);
            }
            workload.awaitService();
        }

        if (deliverLate) {
            cluster.deliverWhatWasBlocked();
        }
        toLeader.forEach(Link::restore);
        cluster.mend();
    }
}
