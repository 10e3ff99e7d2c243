package io.waybill.e2e.cluster;

import io.waybill.e2e.mqtt.MqttDevices;
import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.load.FaultRun;
import io.waybill.support.load.LoadTarget;
import io.waybill.support.load.Workload;
import io.waybill.support.network.LinkProxy;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One cluster of a fault run. A fault finds every client on a follower, or in a long run three faults in four do. */
final class ClusterUnderLoad implements AutoCloseable {

    /** Spans an election, so that some faults end before it, some during it and some after it. */
    private static final int MAX_FAULT_MS = 2500;

    final LoadTarget target;

    private final ClusterFixture cluster;
    private final FaultRun run;

    /** For those that are no clients of the workload, such as devices. */
    private final Map<NodeFixture, LinkProxy> otherLinks = new LinkedHashMap<>();

    ClusterUnderLoad(ClusterFixture cluster, FaultRun run) throws IOException {
        this.cluster = cluster;
        this.run = run;
        target = LoadTarget.of(cluster);
        for (NodeFixture node : cluster.members()) {
            otherLinks.put(node, new LinkProxy(node.broker().openWirePort()));
        }
    }

    /** One for each node, which is closed to newcomers whenever the workload's are. */
    List<Integer> ports() {
        return otherLinks.values().stream().map(LinkProxy::port).toList();
    }

    /** It returns once every node has caught up, because a wiped node is no part of a majority till then. */
    void suffer(ClusterFault fault, Workload workload, MqttDevices devices) throws Exception {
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
        NodeFixture frozen = fault == ClusterFault.FREEZE_FOLLOWER ? followers.get(victim) : leader;
        if (untilServed) {
            if (fault == ClusterFault.FREEZE_LEADER || fault == ClusterFault.FREEZE_FOLLOWER) {
                // As a load balancer would, for that node's own clients. A stock client leaves it only after 30 s.
                linksTo(frozen, workload).forEach(link -> link.bar(true));
            }
            workload.awaitService();
            devices.awaitProgress();
        }
        if (deliverLate) {
            cluster.deliverWhatWasBlocked();
        }
        cluster.mend();
        workload.awaitAmqpService();
        boolean onFollowers = FaultRun.isShort() || run.random.nextInt(4) > 0;
        keepClientsOff(onFollowers ? cluster.leader() : null, workload);
    }

    /** With null, they may use every node. */
    void keepClientsOff(NodeFixture barred, Workload workload) {
        for (NodeFixture node : cluster.members()) {
            linksTo(node, workload).forEach(link -> link.bar(node == barred));
        }
    }

    private List<LinkProxy> linksTo(NodeFixture node, Workload workload) {
        return Stream.concat(workload.linksTo(node.broker()).stream(), Stream.of(otherLinks.get(node)))
                .toList();
    }

    @Override
    public void close() throws IOException {
        for (LinkProxy link : otherLinks.values()) {
            link.close();
        }
    }
}
