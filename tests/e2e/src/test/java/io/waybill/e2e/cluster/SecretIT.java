package io.waybill.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NodeFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** With the profile {@code from-release}, the cluster begins on the release whose launcher that names. */
@WaybillOnly("Classic has no replicated store")
@ResourceLock(OwnCluster.LOCK)
class SecretIT {
    private static final String RELEASE = "e2e.release";
    private static final String NO_SECRET = "# no secret";
    private static final String SECRET = "secret: the first secret of the nodes";
    private static final String NEXT_SECRET = "secret: the second secret of the nodes";

    @RegisterExtension
    final OwnCluster own = new OwnCluster();

    private ClusterFixture cluster;
    private List<NodeFixture> nodes;
    private SteadySender load;

    @Test
    void aClusterTakesOnASecretOneNodeAtATimeAndThenShutsOutANodeWithoutIt() throws Exception {
        start(System.getProperty(RELEASE), NO_SECRET);
        NodeFixture first = nodes.get(0);
        NodeFixture last = nodes.get(2);

        restart(first, SECRET);
        first.awaitLog("SECURITY: the cluster's port still takes calls without cluster.secret");
        assertThat(first.viewOf(last).path("trouble").asText()).contains("no cluster.secret yet");
        assertThat(first.call("GET", "/metrics").body()).contains("waybill_cluster_awaits_secret 1");
        cluster.handOverTo(first);
        restart(nodes.get(1), SECRET);
        cluster.handOverTo(last);
        restart(last, SECRET);
        for (NodeFixture node : nodes) {
            node.awaitLog("requires cluster.secret from now on");
            assertThat(node.get("/cluster").path("awaitsSecret").asBoolean(true))
                    .isFalse();
        }

        assertThat(Files.getPosixFilePermissions(last.broker().data().resolve("cluster/log")))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));

        NodeFixture stranger = cluster.follower();
        stranger.stop();
        cluster.configure(stranger, NO_SECRET);

        stranger.start();
        stranger.awaitLog("takes no part: it requires cluster.secret");
        cluster.leader().awaitLog("takes no part: it does not prove cluster.secret");
        long stored = bytesOfLog(stranger);
        load.awaitService();
        assertThat(stranger.get("/cluster").has("leader")).isFalse();
        assertThat(bytesOfLog(stranger)).as("the bytes in its log").isEqualTo(stored);

        load.assertNothingIsLost();
    }

    @Test
    @Tag("from-release")
    void theSecretIsChangedOneNodeAtATime() throws Exception {
        start(null, SECRET);

        for (NodeFixture node : nodes) {
            restart(node, NEXT_SECRET, "previous-" + SECRET);
        }
        for (NodeFixture node : nodes) {
            restart(node, NEXT_SECRET);
        }

        load.assertNothingIsLost();
    }

    private void start(String launcher, String secret) throws Exception {
        cluster = own.of("site", "");
        nodes = List.of(cluster.declare("a"), cluster.declare("b"), cluster.declare("c"));
        for (NodeFixture node : nodes) {
            cluster.configure(node, secret);
            node.broker().launcher(launcher);
        }
        cluster.mend();
        load = new SteadySender(cluster);
    }

    /** The other two must serve while it is away, so they must work with each other. */
    private void restart(NodeFixture node, String... secrets) throws Exception {
        node.stop();
        load.awaitService();
        cluster.configure(node, secrets);
        node.broker().launcher(null);
        cluster.mend();
    }

    /** Ratis fills its file ahead with zeros, so the size alone says little. */
    private static long bytesOfLog(NodeFixture node) throws IOException {
        long count = 0;
        try (Stream<Path> files = Files.walk(node.broker().data().resolve("cluster/log"))) {
            for (Path file : files.filter(each -> each.getFileName().toString().startsWith("log_"))
                    .toList()) {
                for (byte each : Files.readAllBytes(file)) {
                    count += each == 0 ? 0 : 1;
                }
            }
        }
        return count;
    }
}
