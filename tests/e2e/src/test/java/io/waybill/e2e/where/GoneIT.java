package io.waybill.e2e.where;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.WhereResult;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Every way in which a message goes without being consumed, or is never taken. */
@WaybillOnly("Classic has no trace")
class GoneIT extends WithWhereBroker {

    @Test
    void aNonPersistentMessageExpired() throws Exception {
        String id = send(sender(queue).persistent(false).timeToLive(Duration.ofMillis(1)), "a");

        api().expect(id, "gone", "expired").says("time to live");
    }

    @Test
    void nobodyHadSubscribed() throws Exception {
        api().expect(send(sender(topic), "a"), "gone", "no-subscriber").says("subscri");
    }

    @Test
    void noSubscribersSelectorMatched() throws Exception {
        JmsClient client = client().connect();
        client.session().createConsumer(client.destination(topic), "colour = 'red'");

        api().expect(send(sender(topic), "a"), "gone", "selector-mismatch").says("selector");
    }

    @Test
    void sendingWasPaused() throws Exception {
        TextSender sender = sender(queue).send("before");
        api().act("/queues/" + queue + "/pause?side=send");

        api().expect(refused(sender, "a"), "gone", "send-paused").says("paused");
    }

    @Test
    void itsQueueWasAtItsLimit() throws Exception {
        TextSender sender = sender("fail." + queue).send(BIG);

        api().expect(refused(sender, BIG), "gone", "over-limit").says("limit");
    }

    @Test
    void aBestEffortQueueWasShortOfMemory() throws Exception {
        TextSender sender = sender("drop." + queue).persistent(false).send(BIG);

        api().expect(send(sender, BIG), "gone", "dropped-memory").says("memory");
    }

    @Test
    void itsSenderRolledBack() throws Exception {
        TextSender sender = client().transacted().connect().sender(queue);
        String id = send(sender, "a");

        sender.rollback();

        api().expect(id, "gone", "rolled-back").says("rolled");
    }

    @Test
    void theBrokerRefusedItsDestination() throws Exception {
        JmsClient client = client().connect();
        Message message = client.session().createTextMessage("a");
        MessageProducer anonymous = client.session().createProducer(null);

        assertThatThrownBy(() -> anonymous.send(client.destination("too long ".repeat(120)), message))
                .isInstanceOf(JMSException.class);

        api().expect(message.getJMSMessageID(), "gone", "rejected").says("refused");
    }

    @Test
    void itsConsumerGaveUpOnANonPersistentMessage() throws Exception {
        String id = send(sender(queue).persistent(false), "a");

        failOn(failingConsumer(queue), "a");

        api().expect(id, "gone", "rejected").says("not persistent", "retry policy");
    }

    @Test
    void aNonPersistentMessageIsNotGoneBecauseItsLinkWasCut() throws Exception {
        String id = send(sender(queue).persistent(false), "a");
        LinkProxy link = link();
        var receiver = client().via(link).failover().individualAck().consume(queue);
        receiver.expect("a");

        link.cut();

        receiver.expect("a").acknowledge();
        api().expect(id, "consumed", "acknowledged");
    }

    @Test
    void anOperatorPurgedIt() throws Exception {
        String id = send(sender(queue), "a");

        api().act("/queues/" + queue + "/purge");

        WhereResult found = api().expect(id, "gone", "purged").says("operator");
        assertThat(found.actorOf("purged")).contains("operator");
    }

    @Test
    void aMovedMessageIsFoundAtItsNewPlace() throws Exception {
        String id = send(sender(queue), "a");

        api().act("/queues/" + queue + "/move?to=" + queue + ".other");

        WhereResult found = api().expect(id, "waiting", "no-consumer");
        assertThat(found.field("destination")).isEqualTo("queue://" + queue + ".other");
        assertThat(found.actorOf("moved")).contains("operator");
    }

    private static String refused(TextSender sender, String text) throws JMSException {
        Message message = sender.text(text);
        assertThatThrownBy(() -> sender.send(message)).isInstanceOf(JMSException.class);
        return message.getJMSMessageID();
    }
}
