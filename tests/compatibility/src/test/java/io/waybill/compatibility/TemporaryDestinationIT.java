package io.waybill.compatibility;

import static io.waybill.compatibility.fixture.Messages.text;
import static io.waybill.compatibility.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.compatibility.fixture.Client;
import io.waybill.compatibility.fixture.ClientVersion;
import io.waybill.compatibility.fixture.EndToEnd;
import io.waybill.compatibility.fixture.Link;
import io.waybill.compatibility.fixture.Receiver;
import io.waybill.compatibility.fixture.Sender;
import io.waybill.compatibility.fixture.WithEveryClient;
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
        Receiver responder = client().version(version).consume(queue);
        Client requester = client().version(version).connect();
        Destination replyTo = requester.session().createTemporaryQueue();
        Receiver replies = consume(requester, replyTo);

        ask(requester, replyTo, "ping");
        answer(responder);

        replies.expect("re: ping");
    }

    @Test
    void aResponderThatConnectsLaterCanReplyToATemporaryTopic() throws Exception {
        Client requester = client().connect();
        Destination replyTo = requester.session().createTemporaryTopic();
        Receiver first = consume(requester, replyTo);
        Receiver second = consume(requester, replyTo);
        ask(requester, replyTo, "ping");

        answer(consume(queue));

        first.expect("re: ping");
        second.expect("re: ping");
    }

    @Test
    void aTemporaryQueueKeepsRepliesUntilItsOwnerReads() throws Exception {
        Client requester = client().connect();
        Destination replyTo = requester.session().createTemporaryQueue();
        ask(requester, replyTo, "ping");
        answer(consume(queue));

        consume(requester, replyTo).expect("re: ping");
    }

    @Test
    void aTemporaryQueueEndsWithItsOwnersSocket() throws Exception {
        Link link = link();
        Destination replyTo = client().via(link).connect().session().createTemporaryQueue();
        Sender other = sender(client().connect(), replyTo).send("in time");

        link.cut();

        await("the client to hear of it")
                .untilAsserted(() -> assertThatThrownBy(() -> other.send("too late"))
                        .isInstanceOf(InvalidDestinationException.class)
                        .hasMessageContaining("Cannot publish to a deleted Destination"));
    }

    @Test
    void theBrokerRefusesASendToADeletedQueueFromAClientThatDoesNotWatchAdvisories() throws Exception {
        TemporaryQueue replyTo = client().connect().session().createTemporaryQueue();
        Client unaware = client().options("jms.watchTopicAdvisories=false").connect();
        Sender sender = sender(unaware, replyTo).send("in time");

        replyTo.delete();

        assertThatThrownBy(() -> sender.send("too late"))
                .isInstanceOf(JMSException.class)
                .hasMessageContaining(replyTo.getQueueName());
    }

    @Test
    void advisoriesKeepComingPastTheAdvisoryConsumersPrefetch() throws Exception {
        Receiver responder = consume(queue);
        Client requester = client().connect();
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
        Receiver responder = client().failover().consume(queue);
        Client requester = client().failover().connect();
        Destination replyTo = requester.session().createTemporaryQueue();
        Receiver replies = consume(requester, replyTo);

        broker().killAndRestart();
        ask(requester, replyTo, "ping");
        answer(responder);

        replies.expect("re: ping");
    }

    @Test
    void aTemporaryQueueComesBackWhenItsOwnerAloneFailsOver() throws Exception {
        Receiver responder = consume(queue);
        Link link = link();
        Client requester = client().via(link).failover().connect();
        Destination replyTo = requester.session().createTemporaryQueue();
        Receiver replies = consume(requester, replyTo);

        link.cut();
        ask(requester, replyTo, "ping");
        answer(responder);

        replies.expect("re: ping");
    }

    private void ask(Client requester, Destination replyTo, String text) throws JMSException {
        Sender sender = requester.sender(queue);
        Message request = sender.text(text);
        request.setJMSReplyTo(replyTo);
        sender.send(request);
    }

    private static void answer(Receiver responder) throws JMSException {
        Message request = responder.next();
        sender(responder.client(), request.getJMSReplyTo()).send("re: " + text(request));
    }

    private static Sender sender(Client client, Destination destination) throws JMSException {
        return new Sender(client, client.session().createProducer(destination));
    }

    private static Receiver consume(Client client, Destination destination) throws JMSException {
        return new Receiver(client, client.session().createConsumer(destination));
    }
}
