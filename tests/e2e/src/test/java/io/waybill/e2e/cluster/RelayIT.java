package io.waybill.e2e.cluster;

import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.waybill.e2e.mqtt.PahoClient;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.Certificates;
import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.StompSocket;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import io.waybill.support.waiting.Background;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.io.ByteArrayInputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Clients of a follower, in a cluster that has users, TLS and every kind of listener. */
@WaybillOnly("Classic has no replicated store")
@ResourceLock(OwnCluster.LOCK)
class RelayIT {
    private static final String CONFIG = """
            listeners:
              - auto://127.0.0.1:0?updateClusterClients=true
              - auto+ssl://127.0.0.1:0?wantClientAuth=true
              - ws://127.0.0.1:0
              - amqp://127.0.0.1:0
            flows: [{path: flows.yaml, callers: [sales], http: "https://127.0.0.1:0?needClientAuth=true"}]
            destinations: [{queue: narrow, disk-limit: 1mb, overflow: block}]
            security:
              users: [{name: root, password: root-secret, groups: admins}]
              jaas: {config: login.config, certificate-domain: certificates}
              rights:
                - {queue: ">", read: admins, write: admins, admin: admins}
                - {topic: ">", read: [admins, sales], write: admins, admin: [admins, sales]}
                - {queue: "shop.>", write: sales, admin: sales}
            """;
    private static final String ONLY_ON_B = "{path: more.yaml, callers: [sales], http: 'http://127.0.0.1:0'}";
    private static final String LOGIN_CONFIG = """
            certificates {
                org.apache.activemq.jaas.TextFileCertificateLoginModule required
                    org.apache.activemq.jaas.textfiledn.user="subjects.properties"
                    org.apache.activemq.jaas.textfiledn.group="groups.properties";
            };
            """;
    private static final String FLOWS = """
            - from:
                uri: platform-http:/orders
                steps: [to: "waybill:queue:shop.posted"]
            """;
    private static final String AS_ROOT =
            "Basic " + Base64.getEncoder().encodeToString("root:root-secret".getBytes(UTF_8));

    @TempDir
    static Path folder;

    private static Certificates.Identity shop;
    private static ClusterFixture cluster;
    private static NodeFixture leader;
    private static NodeFixture follower;

    @BeforeAll
    static void start() throws Exception {
        Certificates authority = new Certificates(folder);
        shop = authority.issue("CN=shop");
        cluster = new ClusterFixture(
                "relay", CONFIG + authority.issue("CN=broker").yaml());
        for (NodeFixture node : List.of(cluster.declare("a"), cluster.declare("b"))) {
            String yaml = cluster.yamlOf(node);
            node.broker()
                    .config(
                            node.name().equals("a")
                                    ? yaml
                                    : yaml.replace("Auth=true\"}]", "Auth=true\"}, " + ONLY_ON_B + "]"));
            node.authorizedBy(AS_ROOT);
            node.broker()
                    .file("flows.yaml", FLOWS)
                    .file("more.yaml", FLOWS.replace("orders", "more"))
                    .file("login.config", LOGIN_CONFIG)
                    .file("subjects.properties", "shop=CN=shop")
                    .file("groups.properties", "sales=shop");
        }
        cluster.mend();
        leader = cluster.members().get(0);
        if (!cluster.leader().equals(leader)) {
            cluster.handOverTo(leader);
            cluster.mend();
        }
        follower = cluster.follower();
    }

    @RegisterExtension
    final AfterEachCallback tidyUp = test -> {
        cluster.disconnectClients();
        cluster.keepLogsIfFailed(test);
    };

    @AfterAll
    static void stop() throws Exception {
        cluster.close();
    }

    @Test
    void aCertificateShownToAFollowerIsALoginWithItsOwnRights() throws Exception {
        try (Connection connection =
                shop.connectionFactory(follower.broker().port("ssl")).createConnection()) {
            Session session = connection.createSession();
            session.createProducer(session.createQueue("shop.signed")).send(session.createTextMessage("signed"));
            assertThatThrownBy(() -> session.createConsumer(session.createQueue("shop.signed")))
                    .hasMessage("User shop is not authorized to read from: queue://shop.signed");
        }
        String partners = lastIn(follower.broker().log(), "Flows are served on (https:\\S+)");
        HttpRequest order = HttpRequest.newBuilder(URI.create(partners + "/orders"))
                .POST(BodyPublishers.ofString("posted"))
                .build();
        HttpResponse<String> answer =
                HttpClient.newBuilder().sslContext(shop.context()).build().send(order, BodyHandlers.ofString());

        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(202);
        for (String queue : List.of("shop.signed", "shop.posted")) {
            assertThat(leader.get("/queues/" + queue + "/messages").findValuesAsText("userId"))
                    .containsExactly("shop");
        }
    }

    @Test
    void theLeaderKnowsAClientByItsOwnAddressAndItsLastWordsArriveBothWays() throws Exception {
        InetAddress own = InetAddress.getByName("127.0.0.9");
        for (String password : List.of("wrong", "root-secret")) {
            try (Socket socket = new Socket("127.0.0.1", follower.broker().stompPort(), own, 0)) {
                socket.setSoTimeout((int) Timeouts.LIMIT.toMillis());
                socket.getOutputStream()
                        .write((StompSocket.frame("CONNECT", "", "login:root", "passcode:" + password)
                                        + StompSocket.frame("SEND", password, "destination:/queue/last"))
                                .getBytes(UTF_8));
                if (password.equals("wrong")) {
                    assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                            .startsWith("ERROR");
                }
            }
        }

        String id = asRoot(leader).consume("last").expect("root-secret").getJMSMessageID();
        await("the trace")
                .untilAsserted(() -> assertThat(follower.get("/messages?id=" + BrokerApi.encode(id))
                                .toString())
                        .contains("tcp://127.0.0.9:"));
        assertThat(follower.get("/audit?user=root").findValuesAsText("address")).containsOnlyOnce("127.0.0.9");
    }

    @Test
    void amqpAndMqttWorkOverAWebSocket() throws Exception {
        String address = "127.0.0.1:" + follower.broker().webSocketPort();
        try (JMSContext amqp = new JmsConnectionFactory("amqpws://" + address).createContext("root", "root-secret");
                PahoClient device = new PahoClient("device", "ws://" + address)) {
            device.options.setUserName("root");
            device.options.setPassword("root-secret".toCharArray());
            device.connect().subscribe("news", 1);

            amqp.createProducer().send(amqp.createTopic("news"), "over the relay");

            assertThat(device.next().text()).isEqualTo("over the relay");
        }
    }

    @Test
    void largeBodiesPassOverHttpInBothDirections() throws Exception {
        byte[] body = new byte[6 << 20];
        new Random(1).nextBytes(body);
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        String messages = follower.url() + "/api/v1/queues/large/messages";
        for (BodyPublisher upload : List.of(
                BodyPublishers.ofByteArray(body), BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)))) {
            HttpRequest send = HttpRequest.newBuilder(URI.create(messages))
                    .headers("Authorization", AS_ROOT, "Content-Type", "application/octet-stream")
                    .expectContinue(true)
                    .POST(upload)
                    .build();
            assertThat(http.send(send, BodyHandlers.ofString()).statusCode()).isBetween(200, 299);
        }

        assertThat(follower.call("GET", "/api/v1/queues/large/export").body().lines())
                .hasSize(2)
                .allMatch(line -> line.contains(Base64.getEncoder().encodeToString(body)));
        assertThat(asRoot(follower).consume("large").next().getBody(byte[].class))
                .isEqualTo(body);
    }

    @Test
    void aFullQueueHoldsASenderBackThroughTheFollowerAndAConsumerOpensBehindItsSends() throws Exception {
        // More than the sockets and the link can hold.
        int count = 400;
        String body = "x".repeat(100_000);
        AtomicInteger sent = new AtomicInteger();
        JmsClient client = asRoot(follower).options("jms.useAsyncSend=true").connect();
        TextSender sender = client.sender("narrow");
        Background sending = Background.run(() -> {
            while (sent.get() < count) {
                sender.send(body);
                sent.incrementAndGet();
            }
        });
        await("the sender to stop").until(() -> {
            int before = sent.get();
            Thread.sleep(Timeouts.QUIET.toMillis());
            return before > 10 && sent.get() == before;
        });

        asRoot(follower).connect().sender("wide").send("flows");
        assertThat(sending.isDone()).isFalse();
        TextReceiver receiver = client.newSession(Session.AUTO_ACKNOWLEDGE).consume("narrow");
        for (int n = 0; n < count; n++) {
            receiver.next();
        }
        sending.join();
    }

    @Test
    void oneSessionOfTheConsoleIsGoodForTheBrokerAndForTheNodeItself() throws Exception {
        String cookie = follower.call("POST", "/api/v1/session")
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow()
                .split(";", 2)[0];
        BrokerApi console = follower.broker().api().with("Cookie", cookie);

        console.get("/queues");
        // It has another port, and a browser sends a host's cookies to all of them.
        leader.broker()
                .api()
                .with("Cookie", "waybill-session-1=stale; " + cookie)
                .get("/queues");
        assertThat(console.get("/cluster").path("node").asText()).isEqualTo(follower.name());
        console.post("/reload").expect(200);
        assertThat(follower.broker().log()).contains("Reloaded the configuration for root");
        assertThat(follower.call("GET", "/metrics").body()).contains("waybill_cluster_leader 0");

        console.call("DELETE", "/session").expect(204);
        console.post("/reload").expect(401);
        follower.broker().api().as("mallory", "a guess").post("/reload").expect(401);
        await("the audit")
                .untilAsserted(
                        () -> assertThat(leader.get("/audit?user=mallory").findValuesAsText("detail"))
                                .containsExactly("at node " + follower));
    }

    @Test
    void clientsLearnTheNodesOnlyFromAListenerThatIsSetToTellThem() throws Exception {
        // Null stands for Qpid JMS.
        for (ClientVersion version : Arrays.asList(ClientVersion.V6_3_3, ClientVersion.V5_15_12, null)) {
            try (LinkProxy only = new LinkProxy(follower.broker().openWirePort());
                    Connection connection = connectByFailover(version, only)) {
                awaitService(connection);
                only.bar(true);
                awaitService(connection);
            }
        }

        String untold = lastIn(follower.broker().readyLine().orElseThrow(), "amqp://127.0.0.1:(\\d+)");
        try (LinkProxy balancer = new LinkProxy(Integer.parseInt(untold));
                Connection connection = connectByFailover(null, balancer)) {
            balancer.cut();
            awaitService(connection);
            assertThat(balancer.isInUse()).isTrue();
        }
    }

    @Test
    void aListenerThatNeedsACertificateServesNoClientThatShowedAFollowerNone() throws Exception {
        var atFollower = new JmsConnectionFactory(
                lastIn(follower.broker().readyLine().orElseThrow(), "(amqp://127.0.0.1:\\d+)"));
        leader.broker()
                .config(cluster.yamlOf(leader)
                        .replace("amqp://127.0.0.1:0", "amqp+ssl://127.0.0.1:0?needClientAuth=true"));
        leader.succeed("POST", "/reload");
        try (Connection connection = atFollower.createConnection("root", "root-secret")) {
            connection.start();
            fail("It was served");
        } catch (JMSException turnedAway) {
            leader.awaitLog("(amqp");
        } finally {
            cluster.configure(leader);
            leader.succeed("POST", "/reload");
        }
    }

    @Test
    void aRequestToAListenerThatTheLeaderLacksIsToldSo() throws Exception {
        String onlyHere = lastIn(follower.broker().log(), "Flows are served on (http:\\S+)");

        HttpResponse<String> answer = HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(URI.create(onlyHere + "/more")).build(), BodyHandlers.ofString());

        assertThat(answer.statusCode()).isEqualTo(503);
        assertThat(answer.body()).contains("turned this request away unread", "same listeners");
    }

    /** A request that is never answered fails the test by its time limit. */
    private static void awaitService(Connection connection) {
        await("an answer")
                .ignoreExceptions()
                .until(() -> connection
                                .createSession(false, Session.AUTO_ACKNOWLEDGE)
                                .createTemporaryQueue()
                        != null);
    }

    private static Connection connectByFailover(ClientVersion version, LinkProxy link) throws JMSException {
        String address = "://127.0.0.1:" + link.port() + ")";
        Connection connection = (version == null
                        ? new JmsConnectionFactory("failover:(amqp" + address)
                        : version.connectionFactory("failover:(tcp" + address))
                .createConnection("root", "root-secret");
        connection.start();
        return connection;
    }

    private static ClientBuilder asRoot(NodeFixture node) {
        return cluster.clientOf(node).user("root", "root-secret");
    }

    private static String lastIn(String text, String pattern) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .reduce((earlier, later) -> later)
                .orElseThrow()
                .group(1);
    }
}
