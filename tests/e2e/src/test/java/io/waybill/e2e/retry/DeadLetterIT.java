package io.waybill.e2e.retry;

import static io.waybill.support.client.Messages.deliveryCount;
import static io.waybill.support.client.Messages.group;
import static io.waybill.support.client.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.time.Duration;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.Test;

/** Messages that a client gives up on. */
class DeadLetterIT extends EndToEnd {

    private static final String CAUSE = "dlqDeliveryFailureCause";

    @WithEveryClient
    void aMessageIsDeadLetteredAfterSevenDeliveriesAndTheNextOneFollows(ClientVersion version) throws Exception {
        sender(queue).send("poison", "fine");
        TextReceiver receiver = client().version(version).transacted().consume(queue);

        for (int delivery = 1; delivery <= 7; delivery++) {
            assertThat(deliveryCount(receiver.expect("poison"))).isEqualTo(delivery);
            receiver.rollback();
        }

        assertThat(deliveryCount(receiver.expect("fine"))).isEqualTo(1);
        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("poison");
    }

    @Test
    void aDeadLetterKeepsItsIdentityAndSaysWhereItCameFromAndWhy() throws Exception {
        TextSender sender = sender(queue).timeToLive(Duration.ofHours(1));
        Message sent = sender.grouped("Volvo", "V70");
        sent.setIntProperty("JMSXGroupSeq", 4);
        sent.setJMSCorrelationID("order-17");
        sent.setIntProperty("doors", 5);
        sender.send(sent);

        poison("V70");

        ActiveMQMessage dead = awaitDeadLetters(queue, 1).get(0);
        assertThat(text(dead)).isEqualTo("V70");
        assertThat(dead.getJMSMessageID()).isEqualTo(sent.getJMSMessageID());
        assertThat(dead.getJMSDestination()).hasToString("queue://ActiveMQ.DLQ");
        assertThat(dead.getOriginalDestination()).hasToString("queue://" + queue);
        assertThat(dead.getJMSCorrelationID()).isEqualTo("order-17");
        assertThat(dead.getJMSTimestamp()).isEqualTo(sent.getJMSTimestamp());
        assertThat(dead.getJMSExpiration()).isZero();
        assertThat(group(dead)).isEqualTo("Volvo");
        assertThat(dead.getGroupSequence()).isEqualTo(4);
        assertThat(deliveryCount(dead)).isEqualTo(1);
        assertThat(dead.getObjectProperty("doors")).isEqualTo(5);
        assertThat(dead.getObjectProperty("originalExpiration")).isEqualTo(sent.getJMSExpiration());
        assertThat(dead.getStringProperty(CAUSE))
                .startsWith("java.lang.Throwable: Delivery[1] exceeds redelivery policy limit:RedeliveryPolicy {")
                .endsWith("cause:null");
    }

    @Test
    void aDeadLetterThatHadNoExpirySaysSo() throws Exception {
        sender(queue).send("poison");

        poison("poison");

        assertThat(awaitDeadLetters(queue, 1).get(0).getObjectProperty("originalExpiration"))
                .isEqualTo(0L);
    }

    @Test
    void aListenersExceptionIsNamedAsTheCause() throws Exception {
        client().maximumRedeliveries(1).consume(queue).jms().setMessageListener(message -> {
            throw new IllegalArgumentException("no such customer");
        });

        sender(queue).send("poison");

        assertThat(awaitDeadLetters(queue, 1).get(0).getStringProperty(CAUSE))
                .contains("java.lang.IllegalArgumentException: no such customer");
    }

    @Test
    void recoveringTooOftenDeadLettersToo() throws Exception {
        sender(queue).send("poison", "fine");
        TextReceiver receiver = client().clientAck().maximumRedeliveries(1).consume(queue);

        for (int delivery = 1; delivery <= 2; delivery++) {
            receiver.expect("poison");
            receiver.client().session().recover();
        }

        receiver.expect("fine");
        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("poison");
    }

    @Test
    void aPoisonedBatchIsDeadLetteredWhole() throws Exception {
        sender(queue).send("a", "b", "c", "next");

        TextReceiver receiver = poison("a", "b", "c");

        receiver.expect("next");
        assertThat(awaitDeadLetters(queue, 3)).map(Messages::text).containsExactly("a", "b", "c");
    }

    @Test
    void aPoisonAckFreesThePrefetchAndLetsTheGroupGoOn() throws Exception {
        sender(queue).sendInGroup("A", "A1", "A2");
        TextReceiver receiver =
                client().transacted().prefetch(1).maximumRedeliveries(0).consume(queue);

        receiver.expect("A1");
        receiver.rollback();

        assertThat(deliveryCount(receiver.expect("A2"))).isEqualTo(1);
        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("A1");
    }

    @Test
    void aPoisonedNonPersistentMessageVanishes() throws Exception {
        TextSender sender = sender(queue);
        sender.persistent(false).send("vanishes");
        poison("vanishes").disconnect();

        sender.persistent(true).send("kept");
        poison("kept").disconnect();

        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("kept");
        consume(queue).expectNothing();
    }

    @Test
    void aDurableSubscribersPoisonIsDeadLetteredAndOtherSubscribersKeepTheirCopy() throws Exception {
        TextReceiver failing = client().clientId(queue)
                .transacted()
                .maximumRedeliveries(0)
                .connect()
                .subscribeDurably(topic, "fails");
        TextReceiver other = client().clientId(queue + ".other").connect().subscribeDurably(topic, "works");
        sender(topic).send("poison");

        failing.expect("poison");
        failing.rollback();

        assertThat(awaitDeadLetters(topic, 1)).map(Messages::text).containsExactly("poison");
        other.expect("poison");
    }

    /** Receives these texts in one transaction, and gives up on them at the first rollback. */
    private TextReceiver poison(String... texts) throws JMSException {
        TextReceiver receiver = client().transacted().maximumRedeliveries(0).consume(queue);
        receiver.expect(texts);
        receiver.rollback();
        return receiver;
    }
}
