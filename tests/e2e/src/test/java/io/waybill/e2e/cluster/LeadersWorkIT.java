package io.waybill.e2e.cluster;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NetworkBroker;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.waiting.Background;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** What a broker does of its own accord, a cluster does on its leader alone. */
@WaybillOnly("Classic has no replicated store")
@ResourceLock(OwnCluster.LOCK)
class LeadersWorkIT {
    private static final String CONFIG = """
            flows: [flows.yaml]
            network:
              - {name: to-depot, uri: "static:(tcp://127.0.0.1:%d)", include: [outbound]}
            """;

    /** A timer needs no client and no message, so it would betray a flow that runs on a follower. */
    private static final String FLOWS = """
            - route:
                id: pulse
                from:
                  uri: timer:pulse?period=50&delay=0
                  steps:
                    - setBody: {constant: "NODE"}
                    - to: file:pulses?fileName=pulse&fileExist=Append
                    - to: waybill:queue:pulses
            - route:
                id: join
                from:
                  uri: waybill:queue:parts
                  steps:
                    - idempotentConsumer:
                        simple: ${body}
                        steps:
                          - aggregate:
                              correlationExpression: {constant: all}
                              completionSize: 3
                              steps: [to: "waybill:queue:wholes"]
            """;

    private static final String DEPOT_CONFIG = """
            name: depot
            network:
              - {name: to-site, uri: "masterslave:(%s)?maxReconnectDelay=200", include: [inbound]}
            """;

    private static final List<String> TEXTS = numbered("m", 300);

    @RegisterExtension
    final OwnCluster own = new OwnCluster();

    @AutoClose
    private NetworkBroker depot;

    @Test
    void flowsAndBridgesMoveWithTheLeaderAndEachMessageCrossesOnce() throws Exception {
        depot = new NetworkBroker("depot", "");
        ClusterFixture cluster = own.of("site", CONFIG.formatted(depot.port()));
        for (NodeFixture node : List.of(cluster.declare("a"), cluster.declare("b"), cluster.declare("c"))) {
            cluster.configure(node);
            node.broker().file("flows.yaml", FLOWS.replace("NODE", node.name()));
        }
        String addresses = cluster.openWirePorts().stream()
                .map(port -> "tcp://127.0.0.1:" + port)
                .collect(joining(","));
        depot.broker().config(DEPOT_CONFIG.formatted(addresses)).killAndRestart();
        cluster.mend();

        NodeFixture first = cluster.leader();
        assertOnlyTheLeaderWorks(cluster);
        cluster.client().connect().sender("parts").send("a");
        cluster.handOverTo(cluster.follower());
        assertOnlyTheLeaderWorks(cluster);
        assertThat(cluster.leader()).isNotSameAs(first);

        cluster.client().connect().sender("parts").send("b");
        TextSender outbound = cluster.client().connect().sender("outbound");
        TextSender inbound = depot.sender("inbound");
        TextReceiver atDepot = depot.client().consume("outbound");
        // It acknowledges nothing, so what it held comes again from the start.
        TextReceiver beforeTheKill =
                cluster.clientOf(cluster.leader()).clientAck().consume("inbound");
        Background sendingOut =
                Background.run(() -> outbound.sendInGroup("A", TEXTS).send("end"));
        Background sendingIn =
                Background.run(() -> inbound.sendInGroup("A", TEXTS).send("end"));
        atDepot.expect(TEXTS.subList(0, 20));
        beforeTheKill.expect(TEXTS.subList(0, 20));

        // A successor whose route file has broken runs them as they were at its start.
        for (NodeFixture follower : cluster.allBut(cluster.leader())) {
            follower.broker().file("flows.yaml", "- route: {id: pulse, from: nowhere}");
        }
        cluster.leader().kill();

        sendingOut.join();
        sendingIn.join();
        atDepot.expect(TEXTS.subList(20, TEXTS.size()));
        atDepot.expect("end");
        TextReceiver atSite = cluster.client().consume("inbound");
        atSite.expect(TEXTS);
        atSite.expect("end");
        cluster.client().connect().sender("parts").send("a", "c");
        cluster.client().consume("wholes").expect("[\"a\",\"b\",\"c\"]");
        JsonNode pulse = cluster.leader().get("/flows/pulse");
        assertThat(pulse.path("state").asText()).isEqualTo("running");
        assertThat(pulse.path("lastError").asText()).contains("flows.yaml:1: ");
    }

    private void assertOnlyTheLeaderWorks(ClusterFixture cluster) throws Exception {
        NodeFixture leader = cluster.leader();
        try (var client = cluster.client().connect()) {
            TextReceiver pulses = client.consume("pulses");
            await("a pulse of " + leader).until(() -> text(pulses.next()).equals(leader.name()));
        }
        List<NodeFixture> followers = cluster.allBut(leader);
        long before = pulsesOf(followers);
        long ofLeader = pulsesOf(List.of(leader));
        await("the leader's flow to go on").until(() -> pulsesOf(List.of(leader)) > ofLeader + 10);
        assertThat(pulsesOf(followers)).isEqualTo(before);

        await("one bridge each way")
                .untilAsserted(() -> assertThat(depot.get("/bridges").valueStream())
                        .map(bridge -> bridge.path("direction").asText() + " "
                                + bridge.path("state").asText())
                        .containsExactlyInAnyOrder("out up", "in up"));
    }

    private static long pulsesOf(List<NodeFixture> nodes) throws IOException {
        long pulses = 0;
        for (NodeFixture node : nodes) {
            Path file = node.broker().data().resolveSibling("pulses").resolve("pulse");
            pulses += Files.exists(file) ? Files.size(file) : 0;
        }
        return pulses;
    }
}
