package io.waybill.e2e.http;

import static io.waybill.support.broker.BrokerApi.encode;
import static io.waybill.support.client.Messages.deliveryCount;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.ClassBroker;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.TextReceiver;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@WaybillOnly("Classic has no such API")
class OperatorApiIT extends EndToEnd {

    @RegisterExtension
    static final ClassBroker BROKER = new ClassBroker(broker -> broker.config("""
                destinations:
                  - {queue: OperatorApiIT.>, ordering: strict, retry: {attempts: 1}}
                  - {queue: OperatorApiIT.*.sticky, ordering: sticky, retry: none}
                """));

    @Test
    void retryGivesAParkedGroupItsHeadAgain() throws Exception {
        TextReceiver receiver = park(queue, "Volvo");
        assertThat(get(queue).body())
                .contains("\"depth\":2,\"inFlight\":0,\"consumers\":1,\"retrying\":0", "\"ordering\":\"strict\"")
                .contains("\"ledger\":{\"arrived\":2,\"held\":2,\"consumed\":0,\"deadLettered\":{},\"gone\":{}}");

        assertThat(act(queue, "Volvo", "retry").statusCode()).isEqualTo(204);

        receiver.expect("head");
        receiver.commit();
        receiver.expect("next");
        receiver.commit();
        assertThat(request("GET", "").body())
                .startsWith("[")
                .contains(get(queue).body());
        assertThat(get(queue).body()).contains("\"depth\":0", "\"parkedGroups\":0", "\"consumed\":2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Volvo", "a/b c+d%2F?e#f;g", "..", "<b>Göteborg\n🚗"})
    void skipDiscardsTheHeadWhateverTheNames(String group) throws Exception {
        String name = queue + ".eu/göteborg +%";
        TextReceiver receiver = park(name, group);

        assertThat(act(name, group, "skip").statusCode()).isEqualTo(204);

        receiver.expect("next");
        assertThat(get(name).body()).contains("\"depth\":1", "\"deadLettered\":{}", "\"gone\":{\"purged\":1}");
    }

    @Test
    void deadLetterMovesTheHeadAndTheGroupGoesOn() throws Exception {
        TextReceiver receiver = park(queue, "Volvo");

        assertThat(act(queue, "Volvo", "dead-letter").statusCode()).isEqualTo(204);

        receiver.expect("next");
        assertThat(awaitDeadLetters(queue, 1).get(0).getStringProperty("dlqDeliveryFailureCause"))
                .contains("operator");
        assertThat(get(queue).body()).contains("\"deadLettered\":{\"operator\":1}");
    }

    @Test
    void releaseTakesAGroupFromAHungConsumer() throws Exception {
        String sticky = queue + ".sticky";
        sender(sticky).sendInGroup("Volvo", "first", "second");
        client().clientAck().consume(sticky).expect("first", "second");
        TextReceiver healthy = consume(sticky);
        assertProblem(act(sticky, "Volvo", "skip"), 409, "Release the group first");

        assertThat(act(sticky, "Volvo", "release").statusCode()).isEqualTo(204);

        assertThat(deliveryCount(healthy.expect("first"))).isEqualTo(2);
        healthy.expect("second");
    }

    @Test
    void redriveReturnsDeadLettersInTheirFirstOrderToAClientThatHadSeenThem() throws Exception {
        ownBroker()
                .config("destinations: [{queue: " + queue + ", dead-letter: failed}]")
                .start();
        sender(queue)
                .sendInGroup("Volvo", "V1")
                .sendInGroup("Saab", "S1")
                .sendInGroup("Volvo", "V2")
                .sendInGroup("Kia/Ceed", "K1");
        TextReceiver browsing = client().clientAck().consume(queue);
        List<String> ids = ids(browsing.next(4));
        browsing.disconnect();
        await("the consumer to be gone").until(() -> get(queue).body().contains("\"consumers\":0"));
        // Saab's goes first, so the dead-letter queue does not hold them in the order they were sent.
        assertThat(act(queue, "Saab", "dead-letter").statusCode()).isEqualTo(204);
        TextReceiver receiver = client().failover()
                .transacted()
                .prefetch(1)
                .maximumRedeliveries(1)
                .consume(queue);
        for (String text : List.of("V1", "V2", "K1")) {
            receiver.expect(text);
            receiver.rollback();
        }
        await("four dead letters").until(() -> get("failed").body().contains("\"depth\":4"));
        // A read does not wait for the disk. A change does, for itself and for all before it.
        assertThat(request("PUT", "/failed").statusCode()).isEqualTo(204);

        broker().killAndRestart();
        await("the client to be back").until(() -> get(queue).body().contains("\"consumers\":1"));

        assertThat(request("POST", "/failed/redrive?group=" + encode("Kia/Ceed"))
                        .body())
                .isEqualTo("{\"moved\":1,\"left\":3}");
        assertThat(request("POST", "/failed/redrive").body()).isEqualTo("{\"moved\":3,\"left\":0}");
        List<Message> again = new ArrayList<>();
        for (String text : List.of("K1", "V1", "S1", "V2")) {
            again.add(receiver.expect(text));
            receiver.commit();
        }
        assertThat(ids(again)).containsExactly(ids.get(3), ids.get(0), ids.get(1), ids.get(2));
        assertThat(again)
                .allSatisfy(message -> assertThat(deliveryCount(message)).isEqualTo(1));
        assertThat(get("failed").body()).contains("\"depth\":0", "\"gone\":{\"redriven\":4}");
    }

    @Test
    void whatCannotBeDoneIsExplainedAndChangesNothing() throws Exception {
        sender(queue).sendInGroup("Volvo", "waiting");
        String before = get(queue).body();

        assertProblem(get("absent"), 404, "queue://absent does not exist");
        assertProblem(act("absent", "Volvo", "skip"), 404, "queue://absent does not exist");
        assertProblem(request("POST", "/absent/redrive"), 404, "queue://absent does not exist");
        assertProblem(act(">,*", "Volvo", "skip"), 404, "does not exist");
        assertProblem(act(queue, "Saab", "release"), 404, "has no group Saab");
        assertProblem(act(queue, "", "skip"), 404, "has no group");
        assertProblem(act(queue, "Volvo", "retry"), 409, "neither parked nor waiting");
        assertProblem(request("GET", "/" + queue + "/groups/Volvo/skip"), 405, "POST");
        assertThat(request("POST", "/" + queue + "/redrive").body()).isEqualTo("{\"moved\":0,\"left\":1}");

        assertThat(get(queue).body()).isEqualTo(before);
        assertThat(request("GET", "").body()).doesNotContain("absent");
    }

    /** Leaves "head" parked with "next" behind it. */
    private TextReceiver park(String name, String group) throws Exception {
        sender(name).sendInGroup(group, "head", "next");
        TextReceiver receiver = client().transacted().maximumRedeliveries(0).consume(name);
        receiver.expect("head");
        receiver.rollback();
        await("the group to be parked").until(() -> get(name).body().contains("\"parkedGroups\":1"));
        return receiver;
    }

    private static List<String> ids(List<Message> messages) throws JMSException {
        List<String> ids = new ArrayList<>();
        for (Message message : messages) {
            ids.add(message.getJMSMessageID());
        }
        return ids;
    }

    private static void assertProblem(HttpResponse<String> response, int status, String detail) {
        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.headers().firstValue("Content-Type")).hasValue("application/problem+json");
        assertThat(response.body()).contains(detail);
    }

    private HttpResponse<String> get(String name) throws Exception {
        return request("GET", "/" + encode(name));
    }

    private HttpResponse<String> act(String name, String group, String action) throws Exception {
        return request("POST", "/" + encode(name) + "/groups/" + encode(group) + "/" + action);
    }

    private HttpResponse<String> request(String method, String belowQueues) throws Exception {
        return broker().api().request(method, "/api/v1/queues" + belowQueues);
    }
}
