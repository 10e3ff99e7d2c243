package io.waybill.e2e.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.waybill.e2e.mqtt.PahoClient;
import io.waybill.support.ClassBroker;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.StompSocket;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.process.Program;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSSecurityException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.activemq.ActiveMQConnection;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WaybillOnly("Classic has no such login")
class OidcIT extends EndToEnd {

    private static final String CONFIG = """
            listeners: ["tcp://127.0.0.1:0", "stomp://127.0.0.1:0", "amqp://127.0.0.1:0", "mqtt://127.0.0.1:0"]
            security:
              users: [{name: root, password: root-secret, groups: admins}]
              oidc: {issuer: "%s", audience: waybill, groups-claim: realm.roles}
              rights:
                - {queue: ">", read: admins, write: admins, admin: admins}
                - {queue: sales.>, read: sales, write: sales, admin: sales}
                - {topic: sales.>, read: sales, write: sales, admin: sales}
            """;

    private static TestIssuer issuer;

    @RegisterExtension
    static final ClassBroker BROKER = new ClassBroker(broker -> {
        issuer = new TestIssuer();
        broker.config(CONFIG.formatted(issuer.url()));
        // In a build under nohup, the broker would inherit that SIGHUP is ignored. Only GNU's env can undo that.
        if (Program.of("env", "--default-signal=HUP", "true").run().exitStatus() == 0) {
            broker.under("env", "--default-signal=HUP");
        }
    });

    @AfterAll
    static void stopIssuer() {
        issuer.close();
    }

    @Test
    void aTokenIsALoginOnEveryProtocolWithItsOwnNameAndGroups() throws Exception {
        String token = issuer.token("ada", Map.of("padding", "x".repeat(8000)));
        JmsClient jms = client().user("root", token).connect();
        TextReceiver receiver = jms.consume("topic://sales.all");

        jms.sender("topic://sales.all").send("OpenWire");
        try (var stomp = new StompSocket(broker().stompPort())) {
            stomp.connect("1.2", "passcode:" + token);
            stomp.send("/topic/sales.all", "STOMP");
        }
        try (JMSContext amqp =
                new JmsConnectionFactory("any", token, "amqp://127.0.0.1:" + broker().port("amqp")).createContext()) {
            amqp.createProducer().send(amqp.createTopic("sales.all"), "AMQP");
        }
        try (var mqtt = new PahoClient("device", "tcp://127.0.0.1:" + broker().port("mqtt"))) {
            mqtt.options.setUserName("any");
            mqtt.options.setPassword(token.toCharArray());
            mqtt.connect().publish("sales/all", "MQTT", 1, false);
        }
        bearing(token).send("/topics/sales.all", "HTTP");

        for (int n = 0; n < 5; n++) {
            assertThat(receiver.next().getStringProperty("JMSXUserID")).isEqualTo("ada");
        }
        assertThatThrownBy(() -> jms.sender("vault").send("denied")).isInstanceOf(JMSSecurityException.class);
    }

    @Test
    void aTokenThatIsNotForThisBrokerOrNotFromItsIssuerIsRefused() throws Exception {
        long now = Instant.now().getEpochSecond();
        String signature = issuer.token("ada", Map.of()).replaceFirst(".*\\.", ".");
        String withHmac = issuer.unsigned("HS256", "ada", Map.of());
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(issuer.publicKey(), "HmacSHA256"));
        Map<String, String> tokens = Map.of(
                "audience", issuer.token("ada", Map.of("aud", "another")),
                "issuer", issuer.token("ada", Map.of("iss", issuer.url() + "/another")),
                "expired", issuer.token("ada", Map.of("exp", now - 60)),
                "early", issuer.token("ada", Map.of("nbf", now + 600)),
                "endless", issuer.token("ada", Map.of("exp", "")),
                "nameless", issuer.token("", Map.of()),
                "local", issuer.token("root", Map.of()),
                "altered", issuer.unsigned("RS256", "sam", Map.of()) + signature,
                "unsigned", issuer.unsigned("none", "ada", Map.of()) + ".",
                "hmac", withHmac + "." + TestIssuer.encode(mac.doFinal(withHmac.getBytes(UTF_8))));

        // Together and under different names, since each refusal is delayed.
        Map<String, StompSocket> sockets = new HashMap<>();
        for (String fault : tokens.keySet()) {
            sockets.put(fault, closeAfterTest(new StompSocket(broker().stompPort())));
            sockets.get(fault)
                    .write(StompSocket.frame("CONNECT", "", "login:" + fault, "passcode:" + tokens.get(fault)));
        }

        for (String fault : tokens.keySet()) {
            assertThat(sockets.get(fault).readToEnd())
                    .as(fault)
                    .startsWith("ERROR")
                    .contains("The token is not valid");
        }
        assertThat(broker().log()).contains("Refused a token").doesNotContain("eyJ");
    }

    @Test
    void aConnectionAndAConsoleSessionEndWhenTheirTokenExpires() throws Exception {
        bearing(issuer.token("ada", Map.of())).get("/queues");
        // Clocks may differ by 30 seconds, which leaves this one three at most.
        String token = issuer.token("ada", Map.of("exp", Instant.now().getEpochSecond() - 27));
        var connection =
                (ActiveMQConnection) client().user("any", token).connect().connection();
        String cookie = bearing(token)
                .request("POST", "/api/v1/session")
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow();

        await().until(connection::isTransportFailed);

        broker().api()
                .with("Cookie", cookie.split(";", -1)[0])
                .call("GET", "/queues")
                .expectProblem(401, "expired");
    }

    @Test
    void aNewKeyOfTheIssuerIsFoundByItself() throws Exception {
        bearing(issuer.token("ada", Map.of())).get("/queues");

        issuer.rotate();

        assertThat(bearing(issuer.token("sam", Map.of()))
                        .get("/session")
                        .path("user")
                        .asText())
                .isEqualTo("sam");
    }

    @Test
    void aSignalAndTheCommandReloadAndLeaveATokensConnectionAlone() throws Exception {
        JmsClient ada = client().user("any", issuer.token("ada", Map.of())).connect();
        String config = CONFIG.formatted(issuer.url()) + "    - {queue: granted, write: sales, admin: sales}\n";

        broker().config(config);
        Program.of("kill", "-HUP", String.valueOf(broker().pid())).output();
        broker().awaitLog("Reloaded the configuration for SIGHUP");
        ada.sender("granted").send("allowed now");

        broker().config(config + "scheduler: false\n");
        String operator = issuer.token("kim", Map.of("realm", Map.of("roles", List.of("admins"))));
        assertThat(broker().waybill("reload").env("WAYBILL_TOKEN", operator).output())
                .isEqualTo("Reloaded.\nTakes a restart: scheduler\n");
        assertThat(bearing(operator)
                        .get("/audit")
                        .path("entries")
                        .valueStream()
                        .filter(entry -> entry.path("action").asText().equals("reload"))
                        .map(entry -> entry.path("user").asText("nobody") + " "
                                + entry.path("outcome").asText() + " "
                                + entry.path("detail").asText()))
                .containsExactly("kim done Takes a restart: scheduler.", "nobody done by SIGHUP");
    }

    private BrokerApi bearing(String token) {
        return broker().api().with("Authorization", "Bearer " + token);
    }
}
