package io.waybill.e2e.http;

import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.waiting.Background;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Collections;
import java.util.Enumeration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@WaybillOnly("Classic has no such API")
class SendIT extends OverHttp {

    @Test
    void aJmsConsumerGetsTheTextTheHeadersAndOnlyThePropertiesThatWereAskedFor() throws Exception {
        String text = "Göteborg \0 🚗";
        String id = api().send(
                        queuePath,
                        text,
                        "JMSCorrelationID",
                        "order-42",
                        "jmstype",
                        "car",
                        "JMSPriority",
                        "7",
                        "JMSReplyTo",
                        "topic://answers",
                        "JMSTimeToLive",
                        "600000",
                        "Authorization",
                        "Bearer secret",
                        "Cookie",
                        "session=secret",
                        "X-Forwarded-For",
                        "proxy",
                        "Waybill-Properties",
                        "{\"orderId\": \"42\", \"Doors\": 5, \"price\": 1.5, \"used\": true, \"JMSXGroupID\": \"\\u0160koda\"}");

        Message message = consume(queue).expect(text);

        assertThat(message.getJMSMessageID()).isEqualTo(id);
        assertThat(message.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
        assertThat(message.getJMSCorrelationID()).isEqualTo("order-42");
        assertThat(message.getJMSType()).isEqualTo("car");
        assertThat(message.getJMSPriority()).isEqualTo(7);
        assertThat(message.getJMSReplyTo()).hasToString("topic://answers");
        assertThat(message.getJMSExpiration() - message.getJMSTimestamp()).isEqualTo(600_000);
        assertThat(message.getStringProperty("JMSXGroupID")).isEqualTo("Škoda");
        assertThat(message.getObjectProperty("orderId")).isEqualTo("42");
        assertThat(message.getObjectProperty("Doors")).isEqualTo(5);
        assertThat(message.getObjectProperty("price")).isEqualTo(1.5);
        assertThat(message.getObjectProperty("used")).isEqualTo(true);
        Enumeration<?> names = message.getPropertyNames();
        assertThat(Collections.list(names))
                .map(String::valueOf)
                .filteredOn(name -> !name.startsWith("JMSX"))
                .containsExactlyInAnyOrder("orderId", "Doors", "price", "used");
    }

    @Test
    void theContentTypeChoosesBetweenTextAndBytes() throws Exception {
        TextReceiver receiver = consume(topic);
        byte[] bytes = {0, -1, 2};

        api().offer(topicPath, "application/ld+json", "{}".getBytes(UTF_8)).expect(201);
        api().offer(topicPath, "text/csv; charset=ISO-8859-1", "å".getBytes(ISO_8859_1))
                .expect(201);
        api().offer(topicPath, "image/png", bytes, "JMSDeliveryMode", "NON_PERSISTENT")
                .expect(201);

        receiver.expect("{}", "å");
        BytesMessage message = (BytesMessage) receiver.next();
        assertThat(message.getBody(byte[].class)).isEqualTo(bytes);
        assertThat(message.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            JMSPriority        | 10                  | 400 | JMSPriority must be a whole number from 0 to 9
            JMSDeliveryMode    | maybe               | 400 | PERSISTENT or NON_PERSISTENT
            Waybill-Properties | orderId=42          | 400 | must be a JSON object
            Waybill-Properties | {"a": [1]}          | 400 | must be a string
            Waybill-Properties | {"JMSXUserID": "x"} | 400 | cannot name a property
            Content-Encoding   | gzip                | 415 | not supported
            """)
    void aBadHeaderIsNamedAndNothingIsStored(String name, String value, int status, String detail) throws Exception {
        api().offer(queuePath, "text/plain", new byte[1], name, value).expectProblem(status, detail);

        api().call("GET", queuePath).expect(404);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a?b=%", "queue://", " ", "a,queue://"})
    void aReplyAddressThatWouldBreakAJmsConsumerIsRefused(String replyTo) throws Exception {
        api().offer(queuePath, "text/plain", new byte[1], "Waybill-Properties", "{\"JMSReplyTo\": \"" + replyTo + "\"}")
                .expectProblem(400, "cannot name a destination");
    }

    @Test
    void oddAndLongHeadersReachAJmsConsumer() throws Exception {
        String group = "g".repeat(30_000);
        String odd = "{\"JMSReplyTo\": \"temp-queue://odd\", \"JMSType\": \"\\ud800\\u0000\"}";
        api().send(queuePath, "odd", "JMSXGroupID", group, "Waybill-Properties", odd);

        assertThat(consume(queue).expect("odd").getStringProperty("JMSXGroupID"))
                .isEqualTo(group);
    }

    @Test
    void aBadBodyOrNameIsRefusedAndTheNextSendWorks() throws Exception {

        api().offer(queuePath, "text/plain", new byte[] {-1}).expectProblem(400, "not valid UTF-8");
        api().offer(queuePath, "text/plain; charset=runes", new byte[1]).expectProblem(415, "runes");

        api().offer("/queues/" + "n".repeat(1025), "text/plain", new byte[1]).expectProblem(400, "1024 characters");

        api().offer(queuePath, "image/png", new byte[1]).expect(201);
        assertThat(api().post(queuePath + "/purge").expect(200).get("purged").asInt())
                .isEqualTo(1);
    }

    @Test
    void aConfirmedSendAndItsIdempotencyKeySurviveAKill() throws Exception {
        ownBroker().start();
        String id = api().send(queuePath, "once", "Idempotency-Key", "order-42");

        broker().killAndRestart();

        assertThat(api().send(queuePath, "again", "Idempotency-Key", "order-42"))
                .isEqualTo(id);
        api().send(queuePath, "other", "Idempotency-Key", "order-43");
        TextReceiver receiver = consume(queue);
        assertThat(receiver.expect("once").getJMSMessageID()).isEqualTo(id);
        receiver.expect("other");
    }

    @Test
    void aSendWaitsForRoomUnlessItsSenderLeaves() throws Exception {
        ownBroker().config("destinations: [{queue: '>', disk-limit: 1kb}]").start();
        String large = "x".repeat(2000);
        api().send(queuePath, large);

        try (Socket impatient = new Socket(InetAddress.getLoopbackAddress(), broker().httpPort())) {
            String request = "POST " + BrokerApi.V1 + queuePath + "/messages HTTP/1.1\r\nHost: localhost\r\n";
            impatient.getOutputStream().write((request + "Content-Length: 2\r\n\r\nno").getBytes(UTF_8));
            awaitBlocked(1);
        }
        awaitBlocked(0);
        Background patient = Background.run(() -> api().send(queuePath, "second"));
        awaitBlocked(1);

        TextReceiver receiver = consume(queue);
        receiver.expect(large, "second");
        patient.join();
        receiver.expectNothing();
    }

    private void awaitBlocked(int count) {
        await(count + " blocked senders")
                .until(() -> api().get("/connections").findValues("blockedBy").size() == count);
    }
}
