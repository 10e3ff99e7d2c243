package io.waybill.e2e.destinations;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.redelivered;
import static io.waybill.support.client.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.Test;

/** One name that stands for several destinations: wildcards, and lists with commas. */
class WildcardIT extends EndToEnd {

    @Test
    void aStarIsOneWordAndAnArrowIsAnyNumberOfThem() throws Exception {
        TextReceiver star = consume(topic + ".*.eur");
        TextReceiver arrow = consume(topic + ".>");

        for (String suffix : List.of("", ".a", ".a.eur", ".a.b.eur", ".b.eur")) {
            sender(topic + suffix).send("to" + suffix);
        }

        assertThat(star.expect("to.a.eur", "to.b.eur").getJMSDestination()).hasToString(topic + ".b.eur");
        arrow.expect("to", "to.a", "to.a.eur", "to.a.b.eur", "to.b.eur");
    }

    @WithEveryClient
    void aQueueConsumerDrainsQueuesThatExistAndThoseThatComeLater(ClientVersion version) throws Exception {
        sender(queue + ".old").send("a");
        TextReceiver all = client().version(version).consume(queue + ".*");
        all.expect("a");

        sender(queue + ".new").send("b");

        all.expect("b");
        all.disconnect();
        consume(queue + ".old," + queue + ".new").expectNothing();
    }

    @Test
    void oneAcknowledgementCoversMessagesOfSeveralQueuesAndTheRestGoBackToTheirOwn() throws Exception {
        TextReceiver all = client().clientAck().consume(queue + ".>");
        TextSender left = sender(queue + ".left");
        TextSender right = sender(queue + ".right");
        left.send("a");
        all.expect("a");
        right.send("b");
        Message second = all.expect("b");
        assertThat(second.getJMSDestination()).hasToString("queue://" + queue + ".right");
        second.acknowledge();
        left.send("c");
        all.expect("c");

        all.disconnect();

        assertThat(redelivered(consume(queue + ".left").expect("c"))).isTrue();
        consume(queue + ".right").expectNothing();
    }

    @Test
    void thePrefetchAndATransactionSpanAllQueuesOfAConsumer() throws Exception {
        sender(queue + ".left").send(numbered("L", 5));
        sender(queue + ".right").send(numbered("R", 5));
        TextReceiver all = client().transacted().prefetch(2).consume(queue + ".*");
        all.awaitPrefetched(2);

        List<String> texts = all.next(10).stream().map(Messages::text).toList();
        all.commit();
        all.disconnect();

        assertThat(texts).containsSubsequence(numbered("L", 5)).containsSubsequence(numbered("R", 5));
        consume(queue + ".*").expectNothing();
    }

    @Test
    void aConsumerWithoutPrefetchPullsFromWhicheverQueueHasAMessage() throws Exception {
        sender(queue + ".left").send("a");
        TextReceiver all = client().prefetch(0).consume(queue + ".*");
        all.expect("a").acknowledge();
        all.expectNothing();

        sender(queue + ".right").send("b");

        all.expect("b");
    }

    @Test
    void aDurableSubscriptionCollectsFromEveryMatchingTopicWhileItIsAway() throws Exception {
        client().clientId(queue).connect().subscribeDurably(topic + ".>", "s").disconnect();
        sender(topic + ".a").send("a");
        sender(topic + ".b").send("b");

        TextReceiver back = client().clientId(queue).connect().subscribeDurably(topic + ".>", "s");

        assertThat(back.next(2)).map(Messages::text).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void aSendToAListReachesEachQueueAndTopicInIt() throws Exception {
        TextReceiver subscriber = consume(topic);
        TextSender sender = sender(queue + ".a, " + queue + ".b," + topic);
        Message sent = sender.text("x");

        sender.send(sent);

        Message first = consume(queue + ".a").expect("x");
        assertThat(first.getJMSDestination()).hasToString("queue://" + queue + ".a");
        assertThat(first.getJMSMessageID()).isEqualTo(sent.getJMSMessageID());
        assertThat(((ActiveMQMessage) first).getOriginalDestination()).isEqualTo(sent.getJMSDestination());
        consume(queue + ".b").expect("x");
        assertThat(subscriber.expect("x").getJMSDestination()).hasToString(topic);
    }

    @Test
    void aSendToAListFollowsItsTransaction() throws Exception {
        TextSender sender = client().transacted().connect().sender(queue + ".a," + queue + ".b");

        sender.send("rolled back").rollback();
        sender.send("committed").commit();

        consume(queue + ".a").expect("committed");
        consume(queue + ".b").expect("committed");
    }

    @Test
    @WaybillOnly("Classic delivers only the queue's messages")
    void oneConsumerCanReadAQueueAndATopic() throws Exception {
        TextReceiver both = consume(queue + "," + topic);

        sender(queue).send("queued");
        both.expect("queued");
        sender(topic).send("published");
        both.expect("published");
    }

    @Test
    void aBrowserShowsEveryMatchingQueue() throws Exception {
        sender(queue + ".a").send("a");
        sender(queue + ".b").send("b");
        Session session = client().connect().session();

        Enumeration<?> shown =
                session.createBrowser(session.createQueue(queue + ".*")).getEnumeration();

        assertThat(Collections.list(shown)).map(each -> text((Message) each)).contains("a", "b");
    }

    @Test
    void aConsumerOfAListGetsTheMessagesOfEach() throws Exception {
        TextReceiver queues = consume(queue + ".a," + queue + ".b");
        TextReceiver topics = consume(topic + ".a," + queue + ".b");

        for (String destination : List.of(queue + ".b", queue + ".a", topic + ".b", topic + ".a")) {
            sender(destination).send(destination);
            (destination.startsWith(topic) ? topics : queues).expect(destination);
        }
    }
}
