package io.waybill.e2e.destinations;

import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TemporaryQueue;
import org.junit.jupiter.api.Test;

/** Temporary queues and topics, and the advisories without which a client refuses to send to them. */
class TemporaryDestinationIT extends EndToEnd {

    @WithEveryClient
    void aResponderThatWasAlreadyConnectedCanReplyToANewTemporaryQueue(ClientVersion version) throws Exception {
        TextReceiver responder = client().version(version).consume(queue);
        JmsClient requester = client().version(version).connect();
        Destination replyTo = requester.session().createTemporaryQueue();
        TextReceiver replies = consume(requester, replyTo);

        ask(requester, replyTo, "ping");
        answer(responder);

        replies.expect("re: ping");
    }

    @Test
    void aResponderThatConnectsLaterCanReplyToATemporaryTopic() throws Exception {
        JmsClient requester = client().connect();
        Destination replyTo = requester.session().createTemporaryTopic();
        TextReceiver first = consume(requester, replyTo);
        TextReceiver second = consume(requester, replyTo);
        ask(requester, replyTo, "ping");

        answer(consume(queue));

        first.expect("re: ping");
        second.expect("re: ping");
    }

    @Test
    void aTemporaryQueueKeepsRepliesUntilItsOwnerReads() throws Exception {
        JmsClient requester = client().connect();
        Destination replyTo = requester.session().createTemporaryQueue();
        ask(requester, replyTo, "ping");
        answer(consume(queue));

        consume(requester, replyTo).expect("re: ping");
    }

    @Test
    void aTemporaryQueueEndsWithItsOwnersSocket() throws Exception {
        LinkProxy link = link();
        Destination replyTo = client().via(link).connect().session().createTemporaryQueue();
        TextSender other = sender(client().connect(), replyTo).send("in time");

        link.cut();

        await("the client to hear of it")
                .untilAsserted(() -> assertThatThrownBy(() -> other.send("too late"))
                        .isInstanceOf(InvalidDestinationException.class)
                        .hasMessageContaining("Cannot publish to a deleted Destination"));
    }

    @Test
    void theBrokerRefusesASendToADeletedQueueFromAClientThatDoesNotWatchAdvisories() throws Exception {
        TemporaryQueue replyTo = client().connect().session().createTemporaryQueue();
        JmsClient unaware = client().options("jms.watchTopicAdvisories=false").connect();
        TextSender sender = sender(unaware, replyTo).send("in time");

        replyTo.delete();

        assertThatThrownBy(() -> sender.send("too late"))
                .isInstanceOf(JMSException.class)
                .hasMessageContaining(replyTo.getQueueName());
    }

    @Test
    void advisoriesKeepComingPastTheAdvisoryConsumersPrefetch() throws Exception {
        TextReceiver responder = consume(queue);
        JmsClient requester = client().connect();
        for (int each = 0; each < 510; each++) {
            requester.session().createTemporaryTopic().delete();
        }
        Destination replyTo = requester.session().createTemporaryQueue();

        ask(requester, replyTo, "ping");
        answer(responder);

        consume(requester, replyTo).expect("re: ping");
    }

    @Test
    void requestAndReplyGoOnAfterBothSidesFailOver() throws Exception {
        ownBroker().start();
        TextReceiver responder = client().failover().consume(queue);
        JmsClient requester = client().failover().connect();
        Destination replyTo = requester.session().createTemporaryQueue();
        TextReceiver replies = consume(requester, replyTo);

        broker().killAndRestart();
        ask(requester, replyTo, "ping");
        answer(responder);

        replies.expect("re: ping");
    }

    @Test
    void aTemporaryQueueComesBackWhenItsOwnerAloneFailsOver() throws Exception {
        TextReceiver responder = consume(queue);
        LinkProxy link = link();
        JmsClient requester = client().via(link).failover().connect();
        Destination replyTo = requester.session().createTemporaryQueue();
        TextReceiver replies = consume(requester, replyTo);

        link.cut();
        ask(requester, replyTo, "ping");
        answer(responder);

        replies.expect("re: ping");
    }

    private void ask(JmsClient requester, Destination replyTo, String text) throws JMSException {
        TextSender sender = requester.sender(queue);
        Message request = sender.text(text);
        request.setJMSReplyTo(replyTo);
        sender.send(request);
    }

    private static void answer(TextReceiver responder) throws JMSException {
        Message request = responder.next();
        sender(responder.client(), request.getJMSReplyTo()).send("re: " + text(request));
    }

    private static TextSender sender(JmsClient client, Destination destination) throws JMSException {
        return new TextSender(client, client.session().createProducer(destination));
    }

    private static TextReceiver consume(JmsClient client, Destination destination) throws JMSException {
        return new TextReceiver(client, client.session().createConsumer(destination));
    }
}
