package io.waybill.e2e.where;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.WhereResult;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import jakarta.jms.Connection;
import jakarta.jms.Session;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages that reached a consumer. */
@WaybillOnly("Classic has no trace")
class DeliveredIT extends WithWhereBroker {

    @Test
    void aConnectionThatWasNeverStartedIsNamedWithAHint() throws Exception {
        Connection connection = closeAfterTest(
                new ActiveMQConnectionFactory("tcp://127.0.0.1:" + broker().openWirePort()).createConnection());
        connection.setClientID("forgetful-" + queue);
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        session.createConsumer(session.createQueue(queue));

        String id = send(sender(queue), "a");

        api().expect(id, "in-flight", "held-by-consumer").says("forgetful-" + queue, "never acknowledged", "start()");
    }

    @Test
    void anIdleConsumersBufferIsCountedAndAnOperatorCanReleaseIt() throws Exception {
        String first = sendInGroup(queue, "A", "first");
        sender(queue).sendInGroup("A", numbered("A", 99));
        client().clientId("idle-" + queue).consume(queue).awaitPrefetched(100);
        TextReceiver eager = consume(queue);
        api().expect(first, "in-flight", "held-by-consumer").says("idle-" + queue, "100 in its buffer");

        api().act("/queues/" + queue + "/groups/A/release");

        eager.expect("first");
        eager.expect(numbered("A", 99));
    }

    @Test
    void whatAConsumerHoldsIsListedAndAddsUpToTheDepth() throws Exception {
        sender(queue).send("a", "b", "c", "d");

        client().prefetch(3).consume(queue).awaitPrefetched(3);

        assertThat(api().get("/queues/" + queue + "/messages").findValuesAsText("state"))
                .containsExactly("in-flight", "in-flight", "in-flight", "waiting");
        JsonNode counts = api().get("/queues/" + queue);
        assertThat(counts.path("depth").asInt()).isEqualTo(4);
        assertThat(counts.path("inFlight").asInt()).isEqualTo(3);
    }

    @Test
    void anAcknowledgementCountsOnlyOnceItIsCommitted() throws Exception {
        String id = send(sender(queue), "a");
        TextReceiver receiver = client().clientId("worker-" + queue)
                .transacted()
                .options("jms.transactedIndividualAck=true")
                .consume(queue);
        receiver.expect("a");
        api().expect(id, "in-flight", "ack-uncommitted").says("commit");

        receiver.commit();

        api().expect(id, "consumed", "acknowledged").says("worker-" + queue);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aConsumedMessageNamesItsConsumer(boolean persistent) throws Exception {
        String id = send(sender(queue).persistent(persistent), "a");

        client().clientId("worker-" + queue).consume(queue).expect("a");

        WhereResult found = api().expect(id, "consumed", "acknowledged").says("worker-" + queue);
        assertThat(found.timeline()).containsExactly("sent", "delivered", "acknowledged");
    }

    @Test
    void aTopicMessageHasAnAnswerForEachSubscription() throws Exception {
        JmsClient client = client().clientId(queue).connect();
        client.subscribeDurably(topic, "away").jms().close();
        TextReceiver present = client.subscribeDurably(topic, "present");
        String id = send(sender(topic), "a");

        present.expect("a");

        await("both copies")
                .untilAsserted(() -> assertThat(api().search("id", id))
                        .map(found -> found.field("subscription") + " " + found.field("reason"))
                        .containsExactlyInAnyOrder(
                                queue + ":away subscriber-offline", queue + ":present acknowledged"));
    }
}
