package io.waybill.e2e.flows;

import static io.waybill.support.client.Messages.group;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.client.TextReceiver;
import jakarta.jms.Message;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@WaybillOnly("Classic has no flows")
class HttpFlowIT extends WithFlows {
    private static final String BODY = "<groupID>Citroën</groupID>";

    @Test
    void theAnswerNamesAMessageThatIsAlreadyStored() throws Exception {
        HttpResponse<String> answer = site.post("/xml/" + queue, BODY, "Content-Type", "application/xml");

        assertThat(answer.statusCode()).isEqualTo(202);
        assertThat(site.depth(queue)).isOne();
        Message message = consume(queue).expect(BODY);
        assertThat(group(message)).isEqualTo("Citroën");
        assertThat(BrokerApi.JSON.readTree(answer.body()).path("id").asText()).isEqualTo(message.getJMSMessageID());
        assertThat(FlowBroker.events(site.where(message.getJMSMessageID(), "acknowledged"))
                        .get(0))
                .contains("flow xml", "POST /xml/{queue}");
    }

    @Test
    void theBodyIsReadInTheEncodingThatItOrItsTypeNames() throws Exception {
        String declared = "<?xml version='1.0' encoding='ISO-8859-1'?>" + BODY;
        site.call("POST", "/xml/" + queue, declared.getBytes(ISO_8859_1), "Content-Type", "text/xml");
        site.call("POST", "/xml/" + queue, BODY.getBytes(ISO_8859_1), "Content-Type", "text/xml; charset=ISO-8859-1");
        site.call("POST", "/xml/" + queue, BODY.getBytes(UTF_16), "Content-Type", "text/xml");
        site.post("/xml/" + queue, "\uFEFF" + BODY);

        consume(queue).expect(declared.replace("ISO-8859-1", "UTF-8"), BODY, BODY, BODY);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /xml/        | <groupID>a</group>                                         | not well-formed at line 1
            /xml/        | ''                                                         | not well-formed
            /xml/        | <other>a</other>                                           | has no group
            /xml/        | <groupID> </groupID>                                       | has no group
            /xml/        | <!DOCTYPE g [<!ENTITY e SYSTEM "waybill.yaml">]><g>&e;</g> | DOCTYPE
            /api/orders/ | {"customer": "a", "items": [1,                             | end-of-input
            /api/orders/ | {"items": [1]}                                             | customer
            """)
    void aBadBodyGetsA400ThatNamesTheCause(String path, String body, String cause) throws Exception {
        HttpResponse<String> answer = site.post(path + queue, body, "Content-Type", "text/plain");

        assertThat(answer.body()).contains(cause);
        assertThat(answer.statusCode()).isEqualTo(400);
        assertThat(site.depth(queue)).isZero();
    }

    @Test
    void aRouteSplitsJsonAndSetsItsOwnAnswer() throws Exception {
        HttpResponse<String> answer = site.post(
                "/api/orders/" + queue,
                "{\"customer\": \"ann\", \"items\": [{\"sku\": 1}, \"two\"]}",
                "Content-Type",
                "application/json");

        assertThat(answer.statusCode()).isEqualTo(201);
        assertThat(answer.body()).isEqualTo("thanks, ann");
        assertThat(group(consume(queue).expect("{\"sku\":1}", "two"))).isEqualTo("ann");
    }

    @Test
    void aCallerNeitherLeavesCredentialsNorSteersAnything() throws Exception {
        String request = String.join(
                "\r\n",
                "POST /relay/" + queue + "?CamelHttpPath=/other&access_token=t&page=2 HTTP/1.1",
                "Host: localhost",
                "Authorization: Bearer t",
                "Proxy-Authorization: Basic t",
                "Cookie: a=t",
                "X-Api-Key: t",
                "Connection: close, X-Hop",
                "X-Hop: 1",
                "Keep-Alive: timeout=5",
                "TE: trailers",
                "cAmElHttpUri: " + partner.url() + "/other",
                "CamelHttpResponseCode: 418",
                "JMSDeliveryMode: NON_PERSISTENT",
                "JMSXUserID: admin",
                "AMQ_SCHEDULED_DELAY: 3600000",
                "JMSCorrelationID: c1",
                "colour: red",
                "Content-Length: 2",
                "",
                "hi");
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), broker().httpPort())) {
            socket.getOutputStream().write(request.getBytes(UTF_8));
            assertThat(new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine())
                    .startsWith("HTTP/1.1 200");
        }

        Message before = consume(queue + ".before").expect("hi");
        assertThat(propertiesOf(before)).containsExactlyInAnyOrder("colour", "page", "queue", "JMSXDeliveryCount");
        assertThat(before.getJMSCorrelationID()).isEqualTo("c1");
        assertThat(before.getJMSDeliveryMode()).isEqualTo(jakarta.jms.DeliveryMode.PERSISTENT);
        assertThat(propertiesOf(consume(queue).expect("HI /fixed")))
                .noneMatch(name -> name.matches("(?i).*cookie|camel.*"));
    }

    @Test
    void nothingIsStoredOfARequestThatFailsPartOfTheWay() throws Exception {
        assertThat(site.post("/relay/" + queue, "down").statusCode()).isEqualTo(502);
        assertThat(site.depth(queue + ".before")).isZero();

        sender("full").send("x".repeat(2000));
        HttpResponse<String> refused = site.post("/relay/full", "x".repeat(2000));
        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(site.depth("full.before")).isZero();
    }

    @Test
    void aRepeatWithTheSameIdempotencyKeyIsStoredOnce() throws Exception {
        for (String key : List.of("a", "a", "b")) {
            site.post(
                    "/api/orders/" + queue,
                    "{\"customer\": \"c\", \"items\": [\"%s1\", \"%s2\"]}".formatted(key, key),
                    "Idempotency-Key",
                    key);
        }

        TextReceiver receiver = consume(queue);
        receiver.expect("a1", "a2", "b1", "b2");
    }

    @Test
    void aStoppedFlowAndAWrongMethodAreToldApart() throws Exception {
        site.flow("stop", "switched");
        assertThat(site.post("/switched", "").statusCode()).isEqualTo(503);
        site.flow("start", "switched");

        assertThat(site.post("/switched", "").body()).isEqualTo("open");
        assertThat(site.get("flows/switched").path("completed").asInt()).isOne();
        assertThat(site.call("PUT", "/xml/a", new byte[0]).headers().firstValue("Allow"))
                .contains("POST");
        assertThat(site.post("/api/v1/flows/unknown/stop", "").statusCode()).isEqualTo(404);
    }

    @Test
    void aBodyTooLargeForTheHeapToParseIsRefused() throws Exception {
        assertThat(site.post("/xml/" + queue, "<a>" + "<b/>".repeat(1 << 20) + "</a>")
                        .statusCode())
                .isEqualTo(413);
    }

    private static List<String> propertiesOf(Message message) throws Exception {
        List<String> names = new ArrayList<>();
        for (Iterator<?> all = message.getPropertyNames().asIterator(); all.hasNext(); ) {
            names.add(all.next().toString());
        }
        return names;
    }
}
