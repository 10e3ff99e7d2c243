package io.waybill.e2e.cluster;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.e2e.mqtt.PahoClient;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.Certificates;
import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.client.JmsClient;
import io.waybill.support.network.ReservedPort;
import io.waybill.support.process.ChildProcess;
import io.waybill.support.process.Prerequisites;
import io.waybill.support.process.Program;
import jakarta.jms.Connection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Reloads, renewed certificates and the shipped monitoring, on one cluster that has every kind of metric. */
@WaybillOnly("Classic has no replicated store")
@ResourceLock(OwnCluster.LOCK)
class RunningClusterIT {

    private static final Path MONITORING =
            Path.of("../../apps/distribution/src/archive/monitoring").toAbsolutePath();
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    @TempDir
    static Path folder;

    private static Certificates authority;
    private static Certificates.Identity identity;
    private static ClusterFixture cluster;
    private static ReservedPort absentPeer;

    @BeforeAll
    static void start() throws Exception {
        authority = new Certificates(folder);
        identity = authority.issue("CN=first");
        absentPeer = new ReservedPort();
        cluster = new ClusterFixture("running", identity.yaml() + """
                listeners: ["tcp://127.0.0.1:0", "ssl://127.0.0.1:0"]
                network: [{name: out, uri: "tcp://127.0.0.1:%d"}]
                """.formatted(absentPeer.number()));
        cluster.declare("a");
        cluster.declare("b");
        for (NodeFixture node : cluster.members()) {
            cluster.configure(node, identity.yaml());
        }
        cluster.mend();
    }

    @AfterAll
    static void stop() throws Exception {
        cluster.disconnectClients();
        cluster.close();
        absentPeer.close();
    }

    @Test
    void aFollowerReloadsByItselfAndLeadsWithWhatItRead() throws Exception {
        NodeFixture leader = cluster.leader();
        NodeFixture follower = cluster.follower();
        List<Integer> ports = new ArrayList<>();
        for (NodeFixture node : List.of(leader, follower)) {
            node.broker()
                    .config(cluster.yamlOf(node, identity.yaml())
                                    .replace("listeners: [", "listeners: ['mqtt://127.0.0.1:0', ")
                            + "composites: [{queue: fan, to: [copy]}]\n");

            JsonNode report = node.succeed("POST", "/reload");

            assertThat(report.path("needsRestart")).isEmpty();
            assertThat(report.path("changes")).hasSize(1);
            await("the audit")
                    .untilAsserted(() -> assertThat(leader.get("/audit").findValuesAsText("detail"))
                            .containsOnlyOnce((node == follower ? "at node " + node + "; " : "")
                                    + report.at("/changes/0").asText()));
            ports.add(Integer.valueOf(report.path("changes").get(0).asText().replaceAll(".*:|\\.$", "")));
        }

        for (NodeFixture node : List.of(leader, follower)) {
            if (node == follower) {
                cluster.handOverTo(follower);
            }
            new PahoClient("device", "tcp://127.0.0.1:" + ports.get(node == leader ? 0 : 1))
                    .connect()
                    .close();
            try (JmsClient client = cluster.clientOf(node).connect()) {
                client.sender("fan").send(node.name());
                client.consume("copy").expect(node.name());
            }
        }
    }

    @Test
    void aRenewedCertificateIsShownToClientsAndNodesAndHalfOfOneIsNot() throws Exception {
        NodeFixture leader = cluster.leader();
        NodeFixture follower = cluster.follower();
        Certificates.Identity renewed = authority.issue("CN=second");
        int port = leader.broker().port("ssl");
        try (Connection earlier = identity.connectionFactory(port).createConnection()) {
            earlier.start();

            Files.copy(renewed.certificate(), identity.certificate(), REPLACE_EXISTING);
            leader.awaitLog("TLS keeps its earlier files");
            assertThat(subjectAt(port)).isEqualTo("CN=first");
            Files.copy(renewed.key(), identity.key(), REPLACE_EXISTING);

            await().untilAsserted(() -> assertThat(List.of(
                            subjectAt(port),
                            subjectAt(URI.create("tls://" + follower.address()).getPort())))
                    .containsOnly("CN=second"));
            earlier.createSession().createTemporaryQueue();
        }
        assertThat(follower.call("GET", "/metrics").body())
                .containsPattern("waybill_certificate_expiry_time_seconds.*CN=second");
    }

    @Test
    void prometheusRaisesTheShippedAlertsAndAnswersEveryQueryOfTheDashboard() throws Exception {
        String program = Prerequisites.onPath("prometheus");
        try (JmsClient client = cluster.client().failover().clientId("shop").connect();
                ReservedPort web = new ReservedPort()) {
            client.subscribeDurably("topic://prices", "all");
            client.sender("orders").send("V70");
            client.consume("orders").expect("V70");
            client.roundTrip();
            Files.writeString(folder.resolve("prometheus.yaml"), """
                    global: {scrape_interval: 500ms, evaluation_interval: 500ms}
                    rule_files: ["%s"]
                    scrape_configs: [{job_name: waybill, static_configs: [{targets: ["127.0.0.1:%d", "127.0.0.1:%d"]}]}]
                    """.formatted(
                            MONITORING.resolve("alerts.yaml"),
                            cluster.leader().broker().httpPort(),
                            cluster.follower().broker().httpPort()));
            try (ChildProcess unused = Program.of(
                            program,
                            "--config.file=prometheus.yaml",
                            "--storage.tsdb.path=series",
                            "--web.listen-address=127.0.0.1:" + web.number())
                    .in(folder)
                    .start()) {
                String api = "http://127.0.0.1:" + web.number() + "/api/v1/";

                // The test's certificates last for a day, and its bridge has no peer.
                await().ignoreExceptions().untilAsserted(() -> {
                    assertThat(query(api, "count(up == 1) == 2")).isNotEmpty();
                    assertThat(ask(api + "alerts").findValuesAsText("alertname"))
                            .contains("WaybillCertificateExpires", "WaybillBridgeDown");
                });

                assertThat(ask(api + "rules").findValuesAsText("health"))
                        .isNotEmpty()
                        .containsOnly("ok");
                assertThat(ask(api + "alerts").findValuesAsText("summary"))
                        .noneMatch(text -> text.contains("error expanding"));
                String dashboard = Files.readString(MONITORING.resolve("dashboard.json"));
                assertThat(ask(api + "label/__name__/values").valueStream().map(JsonNode::asText))
                        .containsAll(Pattern.compile("(waybill|jvm)_\\w+")
                                .matcher(dashboard + Files.readString(MONITORING.resolve("alerts.yaml")))
                                .results()
                                .map(MatchResult::group)
                                .toList());
                for (String expression : BrokerApi.json(dashboard).findValuesAsText("expr")) {
                    String filled = expression.replace("$__rate_interval", "1m").replaceAll("\\$\\w+", ".*");
                    boolean needsDeadLetter = filled.contains("dead_lettered");
                    await(filled)
                            .pollDelay(Duration.ZERO)
                            .until(() -> query(api, filled).isEmpty() == needsDeadLetter);
                }
            }
        }
    }

    private static JsonNode query(String api, String expression) throws Exception {
        return ask(api + "query?query=" + BrokerApi.encode(expression)).path("result");
    }

    private static JsonNode ask(String url) throws Exception {
        JsonNode answer =
                BrokerApi.json(HTTP.send(HttpRequest.newBuilder(URI.create(url)).build(), BodyHandlers.ofString())
                        .body());
        assertThat(answer.path("status").asText()).as(answer.toString()).isEqualTo("success");
        return answer.path("data");
    }

    private static String subjectAt(int port) throws Exception {
        try (SSLSocket socket =
                (SSLSocket) identity.context().getSocketFactory().createSocket("127.0.0.1", port)) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setApplicationProtocols(new String[] {"h2"});
            socket.setSSLParameters(parameters);
            return socket.getSession().getPeerPrincipal().getName();
        }
    }
}
