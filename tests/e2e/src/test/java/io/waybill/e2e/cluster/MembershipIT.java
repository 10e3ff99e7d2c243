package io.waybill.e2e.cluster;

import static io.waybill.support.client.Messages.numbered;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.Certificates;
import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.JmsClient;
import io.waybill.support.process.Program;
import io.waybill.support.waiting.Timeouts;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The life of one cluster that has users and mutual TLS. It is one story, since each step needs the one before. */
@WaybillOnly("Classic has no replicated store")
@ResourceLock(OwnCluster.LOCK)
class MembershipIT {
    private static final String USERS = """
            security:
              users:
                - {name: root, password: root-secret, groups: admins}
                - {name: shop, password: shop-secret, groups: sales}
              rights:
                - {queue: ">", read: admins, write: [admins, sales], admin: admins}
                - {topic: ">", read: [admins, sales], write: admins, admin: admins}
            """;
    private static final String AS_ROOT =
            "Basic " + Base64.getEncoder().encodeToString("root:root-secret".getBytes(UTF_8));
    private static final List<String> ORDERS = numbered("order", 20);

    @RegisterExtension
    final OwnCluster own = new OwnCluster();

    private final ClusterFixture cluster = own.of("site", USERS);

    @TempDir
    Path folder;

    private Certificates authority;

    @Test
    void aSingleBrokerBecomesAClusterThatTakesInANodeLetsOneGoAndKeepsStrangersOut() throws Exception {
        authority = new Certificates(folder);
        // Its name sorts last, so that only its data can speak for it.
        NodeFixture original = declare("c");
        fillAsASingleBroker(original);
        for (NodeFixture member : List.of(original, declare("a"), declare("b"))) {
            cluster.configure(member, tlsOf(member));
        }
        cluster.mend();

        onlyACertificateOfTheClustersAuthorityGetsIn(original);
        onlyAnOperatorChangesTheClusterThoughAnyUserFindsItsLeader();
        aNodeOfAnotherClusterIsRefused();
        NodeFixture added = add("d");
        remove(original);

        cluster.handOverTo(added);
        JmsClient client = asRoot(cluster.client()).clientId("reader").connect();
        client.consume("orders").expect(ORDERS);
        client.subscribeDurably("topic://prices", "prices").expect("a price");
        client.consume("orders.late").expect("from the shop");
    }

    private void fillAsASingleBroker(NodeFixture broker) throws Exception {
        broker.broker().config("name: site\n" + USERS);
        broker.start();
        try (JmsClient client =
                asRoot(cluster.clientOf(broker)).clientId("reader").connect()) {
            client.subscribeDurably("topic://prices", "prices").jms().close();
            client.sender("topic://prices").send("a price");
            client.sender("orders").sendInGroup("A", ORDERS);
        }
        broker.succeed("PUT", "/queues/orders.late");
        broker.stop();
    }

    private void onlyACertificateOfTheClustersAuthorityGetsIn(NodeFixture node) throws Exception {
        assertThat(firstByteFrom(node, authority.issue("CN=peer").context())).isNotNegative();

        SSLContext stranger = new Certificates(folder).issue("CN=peer").contextTrusting(authority);
        assertThatThrownBy(() -> firstByteFrom(node, stranger)).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> firstByteFrom(node, authority.anonymous())).isInstanceOf(IOException.class);
    }

    private void onlyAnOperatorChangesTheClusterThoughAnyUserFindsItsLeader() throws Exception {
        NodeFixture follower = cluster.follower();

        run("shop", follower, "send", "orders.late", "from the shop").output();

        assertThat(run("shop", follower, "cluster", "remove", follower.name())
                        .run()
                        .exitsWith(1)
                        .err())
                .contains("shop");
        assertThat(nodes()).containsExactlyInAnyOrder("a", "b", "c");
    }

    /** It has a good certificate and lists the members, but goes by another broker's name. */
    private void aNodeOfAnotherClusterIsRefused() throws Exception {
        NodeFixture foreign = declare("x");
        foreign.broker().config(cluster.yamlOf(foreign, tlsOf(foreign)).replaceFirst("name: site", "name: elsewhere"));
        cluster.forget(foreign);
        foreign.start();

        assertThat(run("root", cluster.follower(), "cluster", "add", "x", foreign.address())
                        .run()
                        .exitsWith(1)
                        .err())
                .contains("elsewhere");

        foreign.awaitLog("site");
        assertThat(foreign.isReady()).isFalse();
        assertThat(nodes()).containsExactlyInAnyOrder("a", "b", "c");
        foreign.kill();
    }

    private NodeFixture add(String node) throws Exception {
        NodeFixture follower = cluster.follower();
        NodeFixture added = declare(node);
        cluster.configure(added, tlsOf(added));
        added.start();

        assertThat(run("root", follower, "cluster", "add", node, added.address())
                        .output())
                .isEqualTo("Added " + node + ".\n");

        assertThat(cluster.leader().viewOf(added).path("role").asText()).isEqualTo("follower");
        return added;
    }

    /** It is made the leader first, which is the harder case. */
    private void remove(NodeFixture node) throws Exception {
        cluster.handOverTo(node);

        assertThat(run("root", cluster.follower(), "cluster", "remove", node.name())
                        .output())
                .isEqualTo("Removed " + node + ".\n");

        assertThat(node.awaitExit()).isEqualTo(1);
        assertThat(node.broker().log()).contains("no longer a member");
        cluster.forget(node);
        assertThat(nodes()).containsExactlyInAnyOrder("a", "b", "d");
    }

    private NodeFixture declare(String node) throws IOException {
        NodeFixture member = cluster.declare(node);
        member.authorizedBy(AS_ROOT);
        return member;
    }

    private String tlsOf(NodeFixture member) throws Exception {
        return authority.issue("CN=" + member).yaml();
    }

    private List<String> nodes() throws Exception {
        return cluster.leader().get("/cluster").path("members").findValuesAsText("node");
    }

    private static ClientBuilder asRoot(ClientBuilder client) {
        return client.user("root", "root-secret");
    }

    private static Program run(String user, NodeFixture node, String... words) throws IOException {
        return node.broker().waybill(words).env("WAYBILL_USER", user).env("WAYBILL_PASSWORD", user + "-secret");
    }

    /** An HTTP/2 server speaks first. Under TLS 1.3 a client learns of a refusal only when it reads. */
    private static int firstByteFrom(NodeFixture node, SSLContext tls) throws IOException {
        URI address = URI.create("tls://" + node.address());
        try (SSLSocket socket = (SSLSocket) tls.getSocketFactory().createSocket(address.getHost(), address.getPort())) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setApplicationProtocols(new String[] {"h2"});
            socket.setSSLParameters(parameters);
            socket.setSoTimeout((int) Timeouts.LIMIT.toMillis());
            return new DataInputStream(socket.getInputStream()).readUnsignedByte();
        }
    }
}
