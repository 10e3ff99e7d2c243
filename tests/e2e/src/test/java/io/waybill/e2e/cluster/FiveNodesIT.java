package io.waybill.e2e.cluster;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.client.JmsClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** It is one story, since five processes take long to start. */
@WaybillOnly("Classic has no replicated store")
@ResourceLock(OwnCluster.LOCK)
class FiveNodesIT {
    private static final String FOREIGN = "another cluster of the same name";

    @RegisterExtension
    final OwnCluster own = new OwnCluster();

    private final ClusterFixture cluster = own.of("site", "");

    @Test
    void theyLoseNothingWithTwoAndANodeOfAnotherClusterOfTheirNameStandsInForNone() throws Exception {
        for (String node : List.of("a", "b", "c", "d", "e")) {
            cluster.declare(node);
        }
        for (NodeFixture node : cluster.members()) {
            cluster.configure(node);
        }
        cluster.mend();
        SteadySender sender = new SteadySender(cluster);
        NodeFixture leader = cluster.leader();
        NodeFixture follower = cluster.follower();

        leader.kill();
        follower.kill();
        sender.awaitService();
        sender.assertNothingIsLost();

        cluster.disconnectClients();
        cluster.forget(follower);
        foundAnotherClusterAt(follower);
        NodeFixture successor = cluster.leader();
        await("the stranger to be seen")
                .until(() -> successor.viewOf(follower).toString().contains(FOREIGN));
        successor.awaitLog(FOREIGN);

        // With the stranger's answers there would still be three.
        cluster.follower().kill();
        await("the leader to step down").until(() -> !successor.isReady());

        assertThat(follower.get("/queues").findValuesAsText("name")).containsExactly("theirs");
        assertThat(follower.get("/cluster").path("members").findValuesAsText("node"))
                .containsExactly(follower.name());
    }

    /** It has the member's name, address and secret, so only the cluster's random id tells it apart. */
    private void foundAnotherClusterAt(NodeFixture node) throws Exception {
        node.wipe();
        node.broker()
                .config(cluster.yamlOf(node)
                        .replaceFirst("members: .*", "members: {" + node + ": '" + node.address() + "'}"));
        node.start();
        await("the other cluster to serve").until(node::isReady);
        try (JmsClient client = cluster.clientOf(node).connect()) {
            client.sender("theirs").send("not ours");
        }
    }
}
