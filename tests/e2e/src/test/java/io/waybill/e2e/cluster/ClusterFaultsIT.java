package io.waybill.e2e.cluster;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.broker.SharedCluster;
import io.waybill.support.load.FaultRun;
import io.waybill.support.load.FaultRun.BrokerFault;
import io.waybill.support.load.LoadTarget;
import io.waybill.support.load.Pace;
import io.waybill.support.load.Workload;
import io.waybill.support.network.LinkProxy;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The load on three nodes, through cuts of the clients' links and every {@link ClusterFault} of a cluster. */
@WaybillOnly("Classic has no replicated store")
@ResourceLock(SharedCluster.LOCK)
class ClusterFaultsIT {
    private static final List<ClusterFault> SHORT_RUN = List.of(
            ClusterFault.HAND_OVER,
            ClusterFault.KILL_LEADER,
            ClusterFault.KILL_ALL,
            ClusterFault.FREEZE_LEADER,
            ClusterFault.ISOLATE_LEADER,
            ClusterFault.DEAFEN_LEADER,
            ClusterFault.WIPE_FOLLOWER,
            ClusterFault.FLIP_BITS_OF_LEADER);

    /** Spans an election, so that some faults end before it, some during it and some after it. */
    private static final int MAX_FAULT_MS = 2500;

    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    private final FaultRun run = new FaultRun("cluster");

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a limit of its own.
    void everyConfirmedMessageIsProcessedInOrderAndEveryCommitTakesEffectWholeAndOnce() throws Exception {
        LoadTarget target = LoadTarget.of(shared.get());
        try (Workload workload = Workload.start("cluster", List.of(target), Pace.STEADY.withAmqp(), run.seed)) {
            List<BrokerFault> faults = (FaultRun.isShort() ? SHORT_RUN : List.of(ClusterFault.values()))
                    .stream()
                            .map(fault -> new BrokerFault(fault.name(), () -> suffer(fault, workload, target)))
                            .toList();
            run.run(workload, faults, 1);
        }
    }

    /** It returns once every node has caught up, because a wiped node is no part of a majority till then. */
    private void suffer(ClusterFault fault, Workload workload, LoadTarget target) throws Exception {
        ClusterFixture cluster = shared.get();
        NodeFixture leader = cluster.leader();
        List<NodeFixture> followers = cluster.allBut(leader);
        int victim = run.random.nextInt(2);
        boolean untilServed =
                fault.service == ClusterFault.Service.GOES_ON && (FaultRun.isShort() || run.random.nextInt(3) > 0);
        int lastsMs = FaultRun.isShort() ? 0 : run.random.nextInt(MAX_FAULT_MS);
        boolean deliverLate = run.random.nextBoolean();
        workload.expectFault(
                "%s (leader %s, follower %s) for %d ms%s"
                        .formatted(
                                fault, leader, followers.get(victim), lastsMs, untilServed ? ", and until served" : ""),
                target);

        fault.blow.strike(cluster, leader, followers.get(victim), followers.get(1 - victim));
        Thread.sleep(lastsMs);
        List<LinkProxy> toLeader = workload.linksTo(leader.broker());
        if (untilServed) {
            if (fault == ClusterFault.FREEZE_LEADER) {
                // As a load balancer would. By itself the stock client leaves a silent broker only after 30 s.
                toLeader.forEach(LinkProxy::refuseReconnects);
                toLeader.forEach(LinkProxy::cut);
            }
            workload.awaitService();
        }

        if (deliverLate) {
            cluster.deliverWhatWasBlocked();
        }
        toLeader.forEach(LinkProxy::restore);
        cluster.mend();
    }
}
