package io.waybill.e2e.http;

import static io.waybill.support.broker.BrokerApi.encode;
import static io.waybill.support.client.Messages.deliveryCount;
import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.client.Messages;
import io.waybill.support.waiting.Background;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

@WaybillOnly("Classic has no such API")
class ReceiveIT extends OverHttp {

    private static final String LONG_LEASE = "leaseMs=600000";

    @Test
    void aWaitingReceiveGetsWhatJmsSendsAndTheAckConsumesIt() throws Exception {
        api().post(queuePath + "/receive").expect(204);
        Background receiving = Background.run(() -> {
            JsonNode lease = receive(queuePath, "first");
            assertThat(lease.at("/message/deliveries").asInt()).isEqualTo(1);
            settle(lease, "ack").expect(204);
            settle(lease, "ack").expectProblem(404, "no such lease");
        });
        awaitConsumers(1);

        sender(queue).send("first", "second");

        receiving.join();
        consume(queue).expect("second");
    }

    @Test
    void aLeaseHoldsItsGroupBackAndNoOther() throws Exception {
        sender(queue).sendInGroup("Volvo", "V1", "V2").sendInGroup("Saab", "S1");
        JsonNode head = receive(queuePath, "V1");
        receive(queuePath, "S1");
        api().post(queuePath + "/receive").expect(204);

        settle(head, "ack").expect(204);

        receive(queuePath, "V2");
    }

    @Test
    void competingReceiversKeepEachGroupInOrder() throws Exception {
        List<String> volvos = Messages.numbered("V", 15);
        List<String> saabs = Messages.numbered("S", 15);
        sender(queue).sendInGroup("Volvo", volvos).sendInGroup("Saab", saabs);
        Queue<String> seen = new ConcurrentLinkedQueue<>();

        List<Background> receivers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            receivers.add(Background.run(() -> {
                for (int taken = 0; taken < 10; taken++) {
                    JsonNode lease = api().post(queuePath + "/receive?waitMs=30000&" + LONG_LEASE)
                            .expect(200);
                    seen.add(lease.at("/message/body/text").asText());
                    settle(lease, "ack").expect(204);
                }
            }));
        }
        for (Background receiver : receivers) {
            receiver.join();
        }

        assertThat(seen).filteredOn(text -> text.startsWith("V")).containsExactlyElementsOf(volvos);
        assertThat(seen).filteredOn(text -> text.startsWith("S")).containsExactlyElementsOf(saabs);
    }

    @Test
    void aLeaseThatRunsOutReturnsItsMessageToTheHeadOfItsGroup() throws Exception {
        sender(queue).sendInGroup("Volvo", "V1", "V2");
        for (int delivery = 1; delivery <= 3; delivery++) {
            JsonNode lease = api().post(queuePath + "/receive?leaseMs=100").expect(200);
            assertThat(lease.at("/message/deliveries").asInt()).isEqualTo(delivery);
            awaitConsumers(0);
            settle(lease, "ack").expectProblem(404, "ran out");
        }

        assertThat(deliveryCount(consume(queue).expect("V1"))).isEqualTo(4);
    }

    @Test
    void aReceiverThatHangsUpTakesNothingWithIt() throws Exception {
        api().call("PUT", queuePath).expect(204);
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), broker().httpPort())) {
            String request =
                    "POST " + BrokerApi.V1 + queuePath + "/receive?waitMs=50000 HTTP/1.1\r\nHost: localhost\r\n\r\n";
            socket.getOutputStream().write(request.getBytes(UTF_8));
            awaitConsumers(1);
        }

        awaitConsumers(0);

        sender(queue).send("kept");
        assertThat(deliveryCount(consume(queue).expect("kept"))).isEqualTo(1);
    }

    @Test
    void largeBodiesReachSeveralReceiversAtOnceInASmallHeap() throws Exception {
        ownBroker().javaOptions("-Xmx192m").start();
        // As JSON this text is several times its own size, and its characters lie across every cut.
        String text = "\1\1\1\1\"å🚗".repeat(700_000);
        byte[] bytes = new byte[(8 << 20) + 1];
        new Random(1).nextBytes(bytes);
        sender(queue).send(text, text, text);
        api().offer(queuePath, "image/png", bytes).expect(201);
        sender(queue).send(client().connect().session().createMessage());
        Queue<JsonNode> bodies = new ConcurrentLinkedQueue<>();

        List<Background> receivers = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            receivers.add(Background.run(() -> bodies.add(api().post(queuePath + "/receive?waitMs=30000&" + LONG_LEASE)
                    .expect(200)
                    .at("/message/body"))));
        }
        for (Background receiver : receivers) {
            receiver.join();
        }

        String base64 = Base64.getEncoder().encodeToString(bytes);
        assertThat(bodies.stream()
                        .filter(body -> body.path("text").asText().equals(text))
                        .count())
                .isEqualTo(3);
        assertThat(bodies.stream()
                        .filter(body -> body.path("base64").asText().equals(base64))
                        .count())
                .isEqualTo(1);
        assertThat(bodies).map(body -> body.get("type").asText()).contains("none");
    }

    @Test
    void aRejectedMessageIsDeadLetteredWithItsCause() throws Exception {
        sender(queue).send("bad");

        settle(receive(queuePath, "bad"), "reject?cause=" + encode("no such car"))
                .expect(204);

        assertThat(awaitDeadLetters(queue, 1).get(0).getStringProperty("dlqDeliveryFailureCause"))
                .contains("no such car");
    }

    @Test
    void anAckAfterAnOperatorReleasedTheGroupConsumesNothing() throws Exception {
        sender(queue).sendInGroup("Volvo", "V1");
        JsonNode lease = receive(queuePath, "V1");

        api().post(queuePath + "/groups/Volvo/release").expect(204);

        settle(lease, "ack").expectProblem(404, "taken its message back");
        consume(queue).expect("V1");
    }

    @Test
    void aSelectorChoosesAndABadOneIsRefused() throws Exception {
        sender(queue).sendInGroup("Volvo", "V1").sendInGroup("Saab", "S1");

        api().post(queuePath + "/receive?selector=" + encode("a = = 1")).expect(400);
        api().post(queuePath + "/receive?selector=" + "(".repeat(20_000)).expect(400);
        JsonNode lease = api().post(queuePath + "/receive?selector=" + encode("JMSXGroupID = 'Saab'"))
                .expect(200);

        assertThat(lease.at("/message/body/text").asText()).isEqualTo("S1");
        settle(lease, "ack").expect(204);
        awaitConsumers(0);
    }

    @Test
    void aNamedSubscriptionKeepsWhatIsPublishedBetweenRequests() throws Exception {
        String subscribed = topicPath + "/receive?subscription=audit&" + LONG_LEASE;
        api().post(subscribed).expect(204);
        sender(topic).send("first", "second");

        JsonNode first = api().post(subscribed).expect(200);
        api().post(subscribed).expect(409);
        settle(first, "ack").expect(204);
        JsonNode second = api().post(subscribed).expect(200);

        assertThat(List.of(first, second))
                .map(lease -> lease.at("/message/body/text").asText())
                .containsExactly("first", "second");
        api().post(topicPath + "/receive").expect(204);
    }

    private JsonNode receive(String path, String expected) throws Exception {
        JsonNode lease =
                api().post(path + "/receive?waitMs=30000&" + LONG_LEASE).expect(200);
        assertThat(lease.at("/message/body/text").asText()).isEqualTo(expected);
        return lease;
    }

    private BrokerApi.Answer settle(JsonNode lease, String how) throws Exception {
        return api().post("/leases/" + lease.get("lease").asText() + "/" + how);
    }

    private void awaitConsumers(int count) {
        await(count + " consumers")
                .until(() -> api().get(queuePath).get("consumers").asInt() == count);
    }
}
