package io.waybill.e2e.destinations;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.redelivered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plain and durable subscriptions. */
class TopicIT extends EndToEnd {

    private static final String NAME = "prices";

    @WithEveryClient
    void everySubscriberGetsWhatIsPublishedWhileItListens(ClientVersion version) throws Exception {
        TextSender publisher = client().version(version).connect().sender(topic).send("too early");
        TextReceiver first = client().version(version).consume(topic);
        TextReceiver second = consume(topic);

        publisher.send("a").persistent(false).send("b");

        first.expect("a", "b");
        assertThat(second.expect("a", "b").getJMSDestination()).hasToString(topic);
    }

    @Test
    void aQueueAndATopicOfOneNameAreApart() throws Exception {
        TextReceiver onQueue = consume(queue);
        TextReceiver onTopic = consume(topic);

        sender(queue).send("to the queue");
        sender(topic).send("to the topic");

        onQueue.expect("to the queue");
        onTopic.expect("to the topic");
        onQueue.expectNothing();
    }

    @Test
    void aSlowSubscriberMissesNothingAndHoldsUpNobody() throws Exception {
        TextReceiver slow = client().prefetch(5).consume(topic);
        TextReceiver fast = consume(topic);

        sender(topic).persistent(false).send(numbered("m", 500));

        fast.expect(numbered("m", 500));
        slow.expect(numbered("m", 500));
    }

    @Test
    void whatAPlainSubscriberLeavesBehindIsGone() throws Exception {
        TextReceiver first = client().clientAck().consume(topic);
        sender(topic).send("a");
        first.expect("a");

        first.disconnect();

        consume(topic).expectNothing();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noLocalLeavesOutTheSubscribersOwnConnection(boolean durable) throws Exception {
        JmsClient client = subscriber().connect();
        Topic destination = (Topic) client.destination(topic);
        TextReceiver noLocal = new TextReceiver(
                client,
                durable
                        ? client.session().createDurableSubscriber(destination, NAME, null, true)
                        : client.session().createConsumer(destination, null, true));
        TextReceiver plain = client.consume(topic);

        client.newSession(Session.AUTO_ACKNOWLEDGE).sender(topic).send("own");
        sender(topic).send("foreign");

        noLocal.expect("foreign");
        plain.expect("own", "foreign");
    }

    @WithEveryClient
    void aDurableSubscriberGetsWhatWasPublishedWhileItWasAway(ClientVersion version) throws Exception {
        ClientBuilder subscriber = subscriber().version(version);
        TextSender publisher = sender(topic).send("too early");
        subscriber.connect().subscribeDurably(topic, NAME).disconnect();

        publisher.send("a", "b");
        TextReceiver back = subscriber.connect().subscribeDurably(topic, NAME);
        publisher.send("c");

        back.expect("a", "b", "c");
    }

    @Test
    void aDurableSubscriberGetsAgainOnlyWhatItDidNotAcknowledge() throws Exception {
        TextReceiver first = subscriber().clientAck().connect().subscribeDurably(topic, NAME);
        sender(topic).send("a", "b");
        first.expect("a").acknowledge();
        first.expect("b");

        first.disconnect();

        assertThat(redelivered(
                        subscriber().connect().subscribeDurably(topic, NAME).expect("b")))
                .isTrue();
    }

    @Test
    void subscriptionsOfOneNameUnderTwoClientIdsAreApart() throws Exception {
        ClientBuilder other = client().clientId(queue + ".other");
        other.connect().subscribeDurably(topic, NAME).disconnect();
        TextReceiver present = subscriber().connect().subscribeDurably(topic, NAME);

        sender(topic).send("a");

        present.expect("a");
        other.connect().subscribeDurably(topic, NAME).expect("a");
    }

    @Test
    void unsubscribingDiscardsTheBacklog() throws Exception {
        JmsClient client = subscriber().connect();
        client.subscribeDurably(topic, NAME).jms().close();
        TextSender publisher = sender(topic).send("discarded");

        client.session().unsubscribe(NAME);

        TextReceiver afresh = client.subscribeDurably(topic, NAME);
        publisher.send("new");
        afresh.expect("new");
    }

    @Test
    void movingASubscriptionToAnotherTopicDiscardsTheBacklog() throws Exception {
        String otherTopic = topic + ".other";
        subscriber().connect().subscribeDurably(topic, NAME).disconnect();
        sender(topic).send("discarded");

        TextReceiver moved = subscriber().connect().subscribeDurably(otherTopic, NAME);
        sender(topic).send("no longer wanted");
        sender(otherTopic).send("new");

        moved.expect("new");
    }

    @Test
    void unsubscribingFromNothingIsAnInvalidDestination() throws Exception {
        Session session = subscriber().connect().session();

        assertThatThrownBy(() -> session.unsubscribe(NAME))
                .isInstanceOf(InvalidDestinationException.class)
                .hasMessage("No durable subscription exists for clientID: %s and subscriptionName: %s", queue, NAME);
    }

    @WithEveryClient
    void anActiveSubscriptionCanBeNeitherRemovedNorJoined(ClientVersion version) throws Exception {
        JmsClient client = subscriber().version(version).connect();
        TextReceiver active = client.subscribeDurably(topic, NAME);

        assertThatThrownBy(() -> client.session().unsubscribe(NAME))
                .isInstanceOf(JMSException.class)
                .hasMessageContaining("Durable consumer is in use");
        assertThatThrownBy(() -> client.subscribeDurably(topic, NAME))
                .isInstanceOf(JMSException.class)
                .hasMessageContaining("Durable consumer is in use");

        sender(topic).send("unharmed");
        active.expect("unharmed");
    }

    private ClientBuilder subscriber() {
        return client().clientId(queue);
    }
}
