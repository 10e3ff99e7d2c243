package io.waybill.e2e.messages;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Time to live. Classic is set to sweep this class's destinations often; Waybill runs with its defaults. */
class ExpiryIT extends EndToEnd {

    private static final Duration SHORT = Duration.ofMillis(500);

    /** Long enough for a waiting consumer to be sent the message first, on a busy machine too. */
    private static final Duration TIME_TO_ARRIVE = Duration.ofSeconds(3);

    /** Well below the 30 s between Classic's default sweeps. */
    private static final Duration PROMPTLY = Duration.ofSeconds(15);

    @Test
    void aMessageOnAnUnreadQueueIsDeadLetteredSoonAfterItExpires() throws Exception {
        sender(queue).send("lasts");
        TextSender sender = sender(queue).timeToLive(SHORT);
        Message sent = sender.text("expires");
        sender.send(sent);

        await("the dead letter")
                .atMost(PROMPTLY)
                .until(() -> !deadLetters(queue).isEmpty());

        Message dead = deadLetters(queue).get(0);
        assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(sent.getJMSExpiration());
        assertThat(dead.getJMSMessageID()).isEqualTo(sent.getJMSMessageID());
        assertThat(dead.getJMSExpiration()).isZero();
        assertThat(dead.getObjectProperty("originalExpiration")).isEqualTo(sent.getJMSExpiration());
        assertThat(dead.getStringProperty("dlqDeliveryFailureCause"))
                .isEqualTo("java.lang.Throwable: Message Expired. Expiration:" + sent.getJMSExpiration());
        TextReceiver receiver = trustingReceiver();
        receiver.expect("lasts");
        receiver.expectNothing();
    }

    @Test
    void anExpiredNonPersistentMessageVanishes() throws Exception {
        sender(queue)
                .timeToLive(SHORT)
                .persistent(false)
                .send("vanishes")
                .persistent(true)
                .send("kept");

        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("kept");
        trustingReceiver().expectNothing();
    }

    @Test
    void aGroupGoesOnPastAnExpiredMessage() throws Exception {
        TextSender sender = sender(queue).sendInGroup("A", "A1");
        sender.timeToLive(SHORT).sendInGroup("A", "A2");
        sender.timeToLive(Duration.ZERO).sendInGroup("A", "A3");

        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("A2");
        trustingReceiver().expect("A1", "A3");
    }

    @Test
    void aMessageForAnOfflineDurableSubscriberIsDeadLetteredWhenItExpires() throws Exception {
        ClientBuilder subscriber = client().clientId(queue).options("jms.consumerExpiryCheckEnabled=false");
        subscriber.connect().subscribeDurably(topic, "prices").disconnect();

        sender(topic)
                .timeToLive(TIME_TO_ARRIVE)
                .send("expires")
                .timeToLive(Duration.ZERO)
                .send("lasts");

        assertThat(awaitDeadLetters(topic, 1)).map(Messages::text).containsExactly("expires");
        subscriber.connect().subscribeDurably(topic, "prices").expect("lasts");
    }

    @Test
    @WaybillOnly("The 5.8 client reports an expiry as a delivery, and Classic takes it for one")
    void aMessageThatExpiresInTheOldestClientsBufferIsDeadLettered() throws Exception {
        TextReceiver receiver = client().version(ClientVersion.V5_8_0).consume(queue);
        TextSender sender = sender(queue).timeToLive(TIME_TO_ARRIVE);
        Message sent = sender.text("expires");
        sender.send(sent).timeToLive(Duration.ZERO).send("lasts");

        await("the expiry").until(() -> System.currentTimeMillis() > sent.getJMSExpiration());

        receiver.expect("lasts");
        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("expires");
    }

    @Test
    void aMessageThatExpiresInAPrefetchBufferIsDeadLetteredAndMakesRoom() throws Exception {
        TextReceiver receiver = client().prefetch(1).consume(queue);
        TextSender sender = sender(queue).timeToLive(TIME_TO_ARRIVE);
        Message sent = sender.text("expires");
        sender.send(sent).timeToLive(Duration.ZERO).send("lasts");
        receiver.awaitPrefetched(1);

        await("the expiry").until(() -> System.currentTimeMillis() > sent.getJMSExpiration());

        receiver.expect("lasts");
        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("expires");
    }

    @Test
    void aMessageThatAConsumerHoldsIsNotExpiredBehindItsBack() throws Exception {
        String unread = queue + ".unread";
        TextReceiver holder = client().transacted().consume(queue);
        sender(queue).timeToLive(TIME_TO_ARRIVE).send("held");
        holder.expect("held");

        sender(unread).timeToLive(TIME_TO_ARRIVE).send("expires later");
        awaitDeadLetters(unread, 1);
        holder.commit();
        holder.disconnect();

        trustingReceiver().expectNothing();
        assertThat(deadLetters(queue)).isEmpty();
    }

    /** With its own check off, the client shows whatever the broker sends. */
    private TextReceiver trustingReceiver() throws JMSException {
        return client().options("jms.consumerExpiryCheckEnabled=false").consume(queue);
    }
}
