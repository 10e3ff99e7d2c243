package io.waybill.e2e.where;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.WhereResult;
import io.waybill.support.client.TextReceiver;
import java.time.Duration;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQMessageConsumer;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.MessageAck;
import org.junit.jupiter.api.Test;

/** Every way onto a dead-letter queue. */
@WaybillOnly("Classic has no trace")
class DeadLetteredIT extends WithWhereBroker {

    @Test
    void everyFailedAttemptIsListedWithItsConsumerAndHost() throws Exception {
        String id = send(sender("thrice." + queue), "a");
        TextReceiver receiver = failingConsumer("thrice." + queue);

        for (int attempt = 1; attempt <= 3; attempt++) {
            failOn(receiver, "a");
        }

        WhereResult found =
                api().expect(id, "dead-lettered", "retries-exhausted").says("queue://failed", "3 times");
        assertThat(found.field("destination")).isEqualTo("queue://failed");
        assertThat(found.events("failed"))
                .map(event -> event.path("attempt").asInt())
                .containsExactly(1, 2, 3);
        assertThat(found.events("failed")).allSatisfy(event -> {
            assertThat(event.path("by").asText()).contains(queue);
            assertThat(event.path("host").asText()).contains("127.0.0.1");
        });
    }

    @Test
    void theClientsOwnRedeliveriesRanOut() throws Exception {
        String id = send(sender(queue), "a");
        TextReceiver receiver = client().transacted().maximumRedeliveries(1).consume(queue);

        failOn(receiver, "a");
        failOn(receiver, "a");

        api().expect(id, "dead-lettered", "retries-exhausted").says("ActiveMQ.DLQ");
    }

    @Test
    void itsConsumerRejectedIt() throws Exception {
        String id = send(sender(queue), "a");
        TextReceiver receiver = client().clientAck().consume(queue);
        MessageAck poison = new MessageAck((ActiveMQMessage) receiver.expect("a"), MessageAck.POISON_ACK_TYPE, 1);
        poison.setConsumerId(((ActiveMQMessageConsumer) receiver.jms()).getConsumerId());
        poison.setPoisonCause(new IllegalArgumentException("no such car"));

        ((ActiveMQConnection) receiver.client().connection()).syncSendPacket(poison);

        WhereResult found = api().expect(id, "dead-lettered", "rejected").says("ActiveMQ.DLQ", "rejected");
        assertThat(found.events("dead-lettered").toString()).contains("no such car");
    }

    @Test
    void aPersistentMessageExpired() throws Exception {
        String id = send(sender(queue).timeToLive(Duration.ofMillis(1)), "a");

        api().expect(id, "dead-lettered", "expired").says("ActiveMQ.DLQ", "time to live");
    }

    @Test
    void anOperatorPutItThere() throws Exception {
        String id = sendInGroup(queue, "Volvo", "V70");

        api().act("/queues/" + queue + "/groups/Volvo/dead-letter");

        WhereResult found = api().expect(id, "dead-lettered", "operator").says("ActiveMQ.DLQ", "operator");
        assertThat(found.actorOf("dead-lettered")).contains("operator");
        assertThat(found.events("dead-lettered").toString()).contains("127.0.0.1");
    }

    @Test
    void aRedrivenMessageIsFollowedBackToItsQueue() throws Exception {
        String id = sendInGroup(queue, "Volvo", "V70");
        api().act("/queues/" + queue + "/groups/Volvo/dead-letter");

        api().act("/queues/ActiveMQ.DLQ/redrive?origin=" + queue);

        WhereResult found = api().expect(id, "waiting", "no-consumer");
        assertThat(found.field("destination")).isEqualTo("queue://" + queue);
        assertThat(found.timeline()).containsExactly("sent", "dead-lettered", "redriven");
    }
}
