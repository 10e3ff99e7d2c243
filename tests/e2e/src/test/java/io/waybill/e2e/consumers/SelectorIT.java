package io.waybill.e2e.consumers;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.RawConnection;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Topic;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.ExceptionResponse;
import org.junit.jupiter.api.Test;

/** Consumers that take only some messages. */
class SelectorIT extends EndToEnd {

    private static final String RED = "colour = 'red'";
    private static final String BLUE = "colour = 'blue'";

    @WithEveryClient
    void eachConsumerOfAQueueGetsWhatItSelectsAndTheRestWaits(ClientVersion version) throws Exception {
        TextReceiver red = client().version(version).connect().consume(queue, RED);
        send(sender(queue), "red 1", "blue 1", "green 1", "red 2", "blue 2");

        red.expect("red 1", "red 2");
        client().version(version).connect().consume(queue, BLUE).expect("blue 1", "blue 2");
        consume(queue).expect("green 1");
    }

    @Test
    void aSelectorReadsHeadersAndTypedProperties() throws Exception {
        TextSender sender = sender(queue);
        for (int doors = 2; doors <= 5; doors++) {
            Message message = sender.text(doors + " doors");
            message.setIntProperty("doors", doors);
            message.setJMSCorrelationID("order-" + doors);
            message.setJMSType(doors == 4 ? "van" : "car");
            sender.send(message);
        }

        client().connect()
                .consume(queue, "doors * 2 > 5 AND JMSType <> 'van' AND JMSCorrelationID LIKE 'order-_'")
                .expect("3 doors", "5 doors");
    }

    @Test
    void aTopicSubscriberGetsOnlyWhatItSelects() throws Exception {
        TextReceiver red = client().connect().consume(topic, RED);
        TextReceiver all = consume(topic);

        send(sender(topic), "red 1", "blue 1", "red 2");

        red.expect("red 1", "red 2");
        all.expect("red 1", "blue 1", "red 2");
    }

    @Test
    void aDurableSubscriptionKeepsItsSelectorAcrossAKill() throws Exception {
        ownBroker().start();
        subscribeDurably(RED).disconnect();
        send(sender(topic), "blue 1", "red 1");

        broker().killAndRestart();
        send(sender(topic), "blue 2", "red 2");

        subscribeDurably(RED).expect("red 1", "red 2");
    }

    @Test
    void aChangedSelectorDiscardsADurableSubscriptionsBacklog() throws Exception {
        subscribeDurably(RED).disconnect();
        send(sender(topic), "red 1", "blue 1");

        TextReceiver changed = subscribeDurably("colour IN ('red', 'blue')");
        send(sender(topic), "blue 2");

        changed.expect("blue 2");
    }

    @Test
    void aMessageThatIsGivenBackReachesAnotherConsumerThatSelectsIt() throws Exception {
        send(sender(queue), "blue 1", "red 1");
        TextReceiver first = client().clientAck().connect().consume(queue, RED);
        first.expect("red 1");
        TextReceiver second = client().connect().consume(queue, RED);
        second.expectNothing();

        first.disconnect();

        second.expect("red 1");
    }

    @Test
    @WaybillOnly("On Classic, 200 messages that do not match hide one that does")
    void aMatchIsFoundBehindALargeBacklog() throws Exception {
        TextSender sender = client().transacted().connect().sender(queue).send(numbered("m", 20_000));
        send(sender, "red 1");
        sender.commit();

        client().connect().consume(queue, RED).expect("red 1");
    }

    @Test
    void groupsGoInOrderToTheConsumersThatSelectThem() throws Exception {
        TextReceiver red = client().connect().consume(queue, RED);
        TextReceiver blue = client().connect().consume(queue, BLUE);
        TextSender sender = sender(queue);
        for (int n = 1; n <= 3; n++) {
            sendInGroup(sender, "A", "blue " + n);
            sendInGroup(sender, "B", "red " + n);
        }

        red.expect("red 1", "red 2", "red 3");
        blue.expect("blue 1", "blue 2", "blue 3");
    }

    @Test
    void selectorsDoNotPutOneGroupInTwoConsumersHands() throws Exception {
        TextReceiver red = client().clientAck().connect().consume(queue, RED);
        TextSender sender = sender(queue);
        sendInGroup(sender, "A", "red 1");
        Message held = red.expect("red 1");
        TextReceiver blue = client().connect().consume(queue, BLUE);
        sendInGroup(sender, "A", "blue 1");
        blue.expectNothing();

        held.acknowledge();
        red.disconnect();

        blue.expect("blue 1");
    }

    /** The stock client parses a selector before it sends it, so only another client can get this far. */
    @Test
    @WaybillOnly("Classic first wants the consumer's session to be announced")
    void aSelectorThatDoesNotParseIsRefused() throws Exception {
        RawConnection raw = rawConnection().logIn(0);
        ConsumerInfo consumer = new ConsumerInfo(new ConsumerId("raw:1:1"));
        consumer.setDestination(new ActiveMQQueue(queue));
        consumer.setSelector("colour = = 'red'");
        consumer.setResponseRequired(true);

        raw.write(raw.encode(consumer));

        assertThat(raw.skipTo(ExceptionResponse.class).getException()).isInstanceOf(InvalidSelectorException.class);
    }

    private TextReceiver subscribeDurably(String selector) throws JMSException {
        JmsClient client = client().clientId(queue).connect();
        Topic source = (Topic) client.destination(topic);
        return new TextReceiver(client, client.session().createDurableSubscriber(source, "cars", selector, false));
    }

    private static void send(TextSender sender, String... texts) throws JMSException {
        for (String text : texts) {
            sender.send(coloured(sender.text(text)));
        }
    }

    private static void sendInGroup(TextSender sender, String group, String text) throws JMSException {
        sender.send(coloured(sender.grouped(group, text)));
    }

    /** A message's colour is the first word of its text. */
    private static Message coloured(Message message) throws JMSException {
        message.setStringProperty("colour", text(message).split(" ", 2)[0]);
        return message;
    }
}
