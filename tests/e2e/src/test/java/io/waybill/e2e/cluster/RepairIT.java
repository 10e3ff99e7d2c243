package io.waybill.e2e.cluster;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.client.JmsClient;
import io.waybill.support.process.Program;
import io.waybill.support.process.StoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Damage on one node's disk costs nothing, needs no operator, and reaches no other node. */
@WaybillOnly("Classic has no replicated store")
@ResourceLock(OwnCluster.LOCK)
class RepairIT {
    /** More than one answer of a peer holds. */
    private static final int LARGE_BYTES = 9 << 20;

    /** Enough for a checkpoint to put the entries in an index file. */
    private static final int DEEP = 10_000;

    @RegisterExtension
    final OwnCluster own = new OwnCluster();

    private final ClusterFixture cluster = own.of("site", "");

    @BeforeEach
    void startNodes() throws Exception {
        for (NodeFixture node : List.of(cluster.declare("a"), cluster.declare("b"), cluster.declare("c"))) {
            cluster.configure(node);
        }
        cluster.mend();
    }

    @Test
    void aWaitingMessageIsRepairedOnTheLeaderAndOnAFollower() throws Exception {
        NodeFixture leader = cluster.leader();
        NodeFixture follower = cluster.follower();
        List<String> first = send("first", "the first victim");
        List<String> second = send("second", "the second victim" + "x".repeat(LARGE_BYTES));

        // A node that takes office has no message in memory.
        cluster.handOverTo(follower);
        cluster.handOverTo(leader);
        damage(leader, "the first victim");
        damage(follower, "the second victim");

        drain("first", first);
        awaitRepair(leader);
        awaitRepair(follower);

        cluster.handOverTo(follower);
        drain("second", second);

        // A leader that steps down opens its store again, and so meets damage that no checkpoint has absorbed.
        List<String> third = send("third", "the third victim");
        damage(follower, "the third victim");
        cluster.handOverTo(leader);
        cluster.mend();
        cluster.handOverTo(follower);
        drain("third", third);
    }

    @Test
    void aDamagedLeaderSeedsNoFollowerWithItsDamage() throws Exception {
        NodeFixture leader = cluster.leader();
        List<String> deep = numbered("deep", DEEP);
        cluster.client().transacted().connect().sender("deep").send(deep).commit();
        List<String> orders = send("orders", "the victim");
        cluster.outrunTheLog();
        await("an index file")
                .until(() -> !StoreFiles.list(leader.broker().data(), ".index").isEmpty());
        damage(leader, "the victim");
        Path index = StoreFiles.list(leader.broker().data(), ".index").get(0);
        StoreFiles.flipBit(index, Files.size(index) - 1);

        for (NodeFixture follower : cluster.allBut(leader)) {
            follower.wipe();
            cluster.mend();
            assertThat(follower.broker().log()).doesNotContain("The store is damaged", "One of the two copies");
            assertThat(StoreFiles.list(follower.broker().data(), ".index")).isNotEmpty();
        }

        awaitRepair(leader);
        cluster.handOverTo(cluster.allBut(leader).get(0));
        drain("orders", orders);
        drain("deep", deep);
        cluster.members().forEach(NodeFixture::kill);
        for (NodeFixture node : cluster.members()) {
            assertThat(Program.waybill("store", "verify", node.broker().data().toString())
                            .output())
                    .contains("is sound");
        }
    }

    @Test
    void aNodeJoinsWithoutTheDamagedFilesOfATrace() throws Exception {
        NodeFixture follower = cluster.follower();
        List<String> orders = send("orders", "no victim");
        cluster.outrunTheLog();
        for (NodeFixture giver : cluster.allBut(follower)) {
            StoreFiles.flipBit(
                    StoreFiles.list(giver.broker().data().resolve("trace"), ".history")
                            .get(0),
                    40);
        }

        follower.wipe();
        cluster.mend();

        assertThat(follower.broker().log()).contains("The copy leaves out trace/", "has shed or found damaged");
        cluster.handOverTo(follower);
        drain("orders", orders);
        follower.kill();
        assertThat(Program.waybill("store", "verify", follower.broker().data().toString())
                        .output())
                .contains("is sound");
    }

    @Test
    void twoNodesWhoseStoresCannotOpenCopyTheThirdsAndKeepTheirVotes() throws Exception {
        NodeFixture leader = cluster.leader();
        List<String> orders = send("orders", "the victim");
        for (NodeFixture node : cluster.members()) {
            await("the last message")
                    .until(() -> StoreFiles.segmentWith(node.broker().data(), "orders after20") != null);
        }
        cluster.members().forEach(NodeFixture::kill);
        List<NodeFixture> damaged = List.of(leader, cluster.allBut(leader).get(0));
        for (NodeFixture node : damaged) {
            damage(node, "the victim");
        }

        cluster.mend();

        for (NodeFixture node : damaged) {
            assertThat(node.broker().log()).contains("takes no part until it has copied another node's");
        }
        cluster.handOverTo(leader);
        drain("orders", orders);
    }

    /** In one group, with the victim in the middle. */
    private List<String> send(String queue, String victim) throws Exception {
        List<String> texts = Stream.of(numbered(queue + " before", 20), List.of(victim), numbered(queue + " after", 20))
                .flatMap(List::stream)
                .toList();
        try (JmsClient client = cluster.client().connect()) {
            client.sender(queue).sendInGroup("A", texts);
        }
        return texts;
    }

    private void drain(String queue, List<String> texts) throws Exception {
        try (JmsClient client = cluster.client().connect()) {
            client.consume(queue).expect(texts);
        }
    }

    private static void damage(NodeFixture node, String text) throws IOException {
        StoreFiles.flipBitOf(node.broker().data(), text);
    }

    private static void awaitRepair(NodeFixture node) {
        node.awaitLog("of the damaged records");
        node.awaitLog("is whole again");
    }
}
