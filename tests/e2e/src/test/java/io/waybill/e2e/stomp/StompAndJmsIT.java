package io.waybill.e2e.stomp;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.client.Messages;
import io.waybill.support.client.StompSocket;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TextMessage;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StompAndJmsIT extends OverStomp {

    private static final String TEXT = "Åsa pays 5 € 😀 한";

    @Test
    void aSendBecomesATextMessageWithItsHeaders() throws Exception {
        long expires = System.currentTimeMillis() + 3_600_000;
        stomp().send(
                        stompQueue,
                        TEXT,
                        "persistent:true",
                        "priority:7",
                        "expires:" + expires,
                        "correlation-id:c",
                        "type:order",
                        "reply-to:" + stompTopic,
                        "JMSXGroupID:g",
                        "JMSXGroupSeq:3",
                        "amount:12");

        TextReceiver receiver = consume(queue);
        Message message = receiver.expect(TEXT);

        assertThat(message.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
        assertThat(message.getJMSPriority()).isEqualTo(7);
        assertThat(message.getJMSExpiration()).isEqualTo(expires);
        assertThat(message.getJMSCorrelationID()).isEqualTo("c");
        assertThat(message.getJMSType()).isEqualTo("order");
        assertThat(message.getJMSReplyTo()).isEqualTo(receiver.client().destination(topic));
        assertThat(Messages.group(message)).isEqualTo("g");
        assertThat(message.getIntProperty("JMSXGroupSeq")).isEqualTo(3);
        assertThat(message.getObjectProperty("amount")).isEqualTo("12");
    }

    @Test
    void bothProtocolsSeeTheSameMessageId() throws Exception {
        TextReceiver jms = consume(topic);
        StompSocket client = stompVersion("1.0").subscribe(stompTopic).send(stompTopic, "a");

        assertThat(jms.expect("a").getJMSMessageID())
                .isEqualTo(client.expect("a").header("message-id"));
    }

    @Test
    void aContentLengthMakesBytesUnlessTheSenderSaysText() throws Exception {
        stomp().send(stompQueue, "a\0b", "content-length:3", "content-type:text/plain")
                .send(stompQueue, "c\0d", "content-length:3", "amq-msg-type:text");
        TextReceiver receiver = consume(queue);

        assertThat(receiver.next().getBody(byte[].class)).containsExactly('a', 0, 'b');
        receiver.expect("c\0d");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void textAndBytesFromJmsArrivePlainAndInOrder(boolean compressed) throws Exception {
        TextSender sender =
                client().options("jms.useCompression=" + compressed).connect().sender(queue);
        TextMessage text = sender.text(TEXT);
        text.setIntProperty("amount", 12);
        text.setJMSCorrelationID("c");
        BytesMessage bytes = sender.client().session().createBytesMessage();
        bytes.writeBytes(new byte[] {-1, 0, 1});
        sender.send(text).send(bytes).send("last");

        StompSocket client = stomp().subscribe(stompQueue);

        assertThat(client.expect(TEXT).headers())
                .containsAllEntriesOf(Map.of("amount", "12", "correlation-id", "c", "persistent", "true"))
                .doesNotContainKey("content-length");
        assertThat(client.next("MESSAGE").body()).containsExactly(-1, 0, 1);
        client.expect("last");
    }

    @Test
    @WaybillOnly("Classic lets a property or a NUL corrupt the frame")
    void aJmsSenderCannotBreakOrForgeAFrame() throws Exception {
        TextSender sender = sender(queue);
        TextMessage message = sender.text("a\0b");
        message.setStringProperty("subscription", "forged");
        message.setStringProperty("content-length", "1");
        sender.send(message);

        assertThat(stomp().subscribe(stompQueue).expect("a\0b").header("subscription"))
                .isEqualTo("s");
    }

    @Test
    @WaybillOnly("Classic garbles it")
    void aBodyThatIsNotUtf8IsKeptAsBytes() throws Exception {
        StompSocket client = stomp();
        client.write("SEND\ndestination:" + stompQueue + "\n\n");
        client.write(new byte[] {'a', (byte) 0xF0, 0});

        assertThat(consume(queue).next().getBody(byte[].class)).containsExactly('a', 0xF0);
    }

    @Test
    void aDurableSubscriptionIsTheSameInBothProtocols() throws Exception {
        client().clientId(queue).connect().subscribeDurably(topic, "n").disconnect();
        sender(topic).send("a");

        stomp("client-id:" + queue)
                .subscribe(stompTopic, "activemq.subscriptionName:n")
                .expect("a");
    }

    @Test
    void jmsAnswersToAStompClientsTemporaryQueue() throws Exception {
        TextReceiver answerer = consume(queue);
        StompSocket asker =
                stomp().subscribe("/temp-queue/replies").send(stompQueue, "question", "reply-to:/temp-queue/replies");
        Message question = answerer.expect("question");
        answerer.client().roundTrip();

        var session = answerer.client().session();
        session.createProducer(question.getJMSReplyTo()).send(session.createTextMessage("answer"));

        asker.expect("answer");
    }

    @Test
    void stompAnswersToAJmsClientsTemporaryQueue() throws Exception {
        TextSender asker = sender(queue);
        TemporaryQueue replies = asker.client().session().createTemporaryQueue();
        Message question = asker.text("question");
        question.setJMSReplyTo(replies);
        asker.send(question);

        StompSocket answerer = stomp().subscribe(stompQueue);
        answerer.send(answerer.expect("question").header("reply-to"), "answer");

        new TextReceiver(asker.client(), asker.client().session().createConsumer(replies)).expect("answer");
    }
}
