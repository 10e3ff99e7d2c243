package io.waybill.e2e.destinations;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TemporaryQueue;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQMessageConsumer;
import org.apache.activemq.advisory.DestinationSource;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;
import org.junit.jupiter.api.Test;

/** The topics on which the broker tells of its clients, destinations and failed messages. */
class AdvisoryIT extends EndToEnd {
    private static final String ADVISORY = "topic://ActiveMQ.Advisory.";

    @Test
    void connectionsAreReplayedAndThenReportedAsTheyComeAndGo() throws Exception {
        client().clientId(queue + ".early").connect();
        TextReceiver advisories = consume(ADVISORY + "Connection");
        skipTo(advisories, ConnectionInfo.class, info -> (queue + ".early").equals(info.getClientId()));

        JmsClient late =
                client().clientId(queue + ".late").user("ann", "secret").connect();
        ConnectionInfo added =
                skipTo(advisories, ConnectionInfo.class, info -> (queue + ".late").equals(info.getClientId()));
        late.close();

        assertThat(added.getUserName()).isEqualTo("ann");
        assertThat(added.getPassword()).isEmpty();
        assertThat(added.getClientIp()).startsWith("tcp://127.0.0.1:");
        skipTo(advisories, RemoveInfo.class, info -> info.getObjectId().equals(added.getConnectionId()));
    }

    @Test
    void consumersAreReplayedToANewSubscriberAloneAndCounted() throws Exception {
        TextReceiver early = client().connect().consume(queue, "colour = 'red'");
        TextReceiver advisories = consume(ADVISORY + "Consumer.Queue." + queue);
        Message replayed = advisories.next();
        consume(ADVISORY + "Consumer.Queue." + queue).next();

        consume(queue);
        Message added = advisories.next();
        early.jms().close();
        Message removed = advisories.next();

        ConsumerInfo info = structure(replayed, ConsumerInfo.class);
        assertThat(info.getConsumerId()).isEqualTo(((ActiveMQMessageConsumer) early.jms()).getConsumerId());
        assertThat(info.getDestination()).isEqualTo(new ActiveMQQueue(queue));
        assertThat(info.getSelector()).isEqualTo("colour = 'red'");
        assertThat(structure(added, ConsumerInfo.class).getSelector()).isNull();
        assertThat(structure(removed, RemoveInfo.class).getObjectId()).isEqualTo(info.getConsumerId());
        assertThat(List.of(replayed, added, removed))
                .map(each -> each.getObjectProperty("consumerCount"))
                .containsExactly(1, 2, 1);
        assertThat(added.getJMSType()).isEqualTo("Advisory");
        assertThat(added.getJMSDestination()).hasToString(ADVISORY + "Consumer.Queue." + queue);
        assertThat(added.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
        assertThat(List.of("originBrokerId", "originBrokerName", "originBrokerURL"))
                .map(added::getStringProperty)
                .doesNotContainNull();
    }

    @Test
    void aDurableSubscriptionIsReportedByNameUntilItIsRemoved() throws Exception {
        TextReceiver advisories = consume(ADVISORY + "Consumer.Topic." + queue + ".>");
        JmsClient owner = client().clientId(queue).connect();

        owner.subscribeDurably(topic + ".a", "audit").jms().close();
        owner.session().unsubscribe("audit");

        ConsumerInfo added = structure(advisories.next(), ConsumerInfo.class);
        assertThat(added.getClientId()).isEqualTo(queue);
        assertThat(added.getSubscriptionName()).isEqualTo("audit");
        structure(advisories.next(), RemoveInfo.class);
        RemoveSubscriptionInfo removed = structure(advisories.next(), RemoveSubscriptionInfo.class);
        assertThat(removed.getClientId()).isEqualTo(queue);
        assertThat(removed.getSubscriptionName()).isEqualTo("audit");
    }

    @Test
    void producersAreReplayedAndEndWithTheirSessionOrConnection() throws Exception {
        TextSender early = sender(queue);
        TextReceiver advisories = consume(ADVISORY + "Producer.Queue." + queue);
        Message replayed = advisories.next();
        LinkProxy link = link();
        client().via(link).connect().sender(queue);
        Message added = advisories.next();

        early.client().session().close();
        Message closed = advisories.next();
        link.cut();
        Message lost = advisories.next();

        assertThat(structure(replayed, ProducerInfo.class).getDestination()).isEqualTo(new ActiveMQQueue(queue));
        assertThat(structure(closed, RemoveInfo.class).getObjectId())
                .isEqualTo(structure(replayed, ProducerInfo.class).getProducerId());
        assertThat(structure(lost, RemoveInfo.class).getObjectId())
                .isEqualTo(structure(added, ProducerInfo.class).getProducerId());
        assertThat(List.of(replayed, added, closed, lost))
                .map(each -> each.getObjectProperty("producerCount"))
                .containsExactly(1, 2, 1, 0);
    }

    @Test
    void aDestinationSourceKnowsWhatExistsAndFollowsChanges() throws Exception {
        sender(queue).send("a").client().close();
        JmsClient client = client().connect();
        var connection = (ActiveMQConnection) client.connection();
        DestinationSource source = connection.getDestinationSource();
        await("the replay").until(() -> source.getQueues().contains(new ActiveMQQueue(queue)));

        consume(topic);
        TemporaryQueue temporary = client.session().createTemporaryQueue();
        await("the topic").until(() -> source.getTopics().contains(new ActiveMQTopic(queue)));
        await("the temporary queue").until(() -> source.getTemporaryQueues().contains((ActiveMQTempQueue) temporary));

        temporary.delete();
        connection.destroyDestination(new ActiveMQQueue(queue));
        await("the temporary queue to go")
                .until(() -> !source.getTemporaryQueues().contains((ActiveMQTempQueue) temporary));
        await("the queue to go").until(() -> !source.getQueues().contains(new ActiveMQQueue(queue)));
        consume(queue).expectNothing();
    }

    @Test
    void aClientCanAddAQueueButNotRemoveOneThatIsInUse() throws Exception {
        var connection = (ActiveMQConnection) client().connect().connection();
        DestinationSource source = connection.getDestinationSource();
        var added = new ActiveMQQueue(queue);

        connection.syncSendPacket(new DestinationInfo(
                connection.getConnectionInfo().getConnectionId(), DestinationInfo.ADD_OPERATION_TYPE, added));

        await("the queue").until(() -> source.getQueues().contains(added));
        TextReceiver receiver = consume(queue);
        assertThatThrownBy(() -> connection.destroyDestination(added)).isInstanceOf(JMSException.class);
        sender(queue).send("a");
        receiver.expect("a");
    }

    @Test
    void aDeadLetterIsReportedWithItsHeadersAndNoBody() throws Exception {
        TextReceiver advisories = consume(ADVISORY + "MessageDLQd.Queue." + queue);
        sender(queue).sendInGroup("A", "a");
        TextReceiver failing = client().transacted().maximumRedeliveries(0).consume(queue);
        String id = failing.expect("a").getJMSMessageID();

        failing.rollback();

        ActiveMQMessage reported = structure(advisories.next(), ActiveMQMessage.class);
        assertThat(reported.getJMSMessageID()).isEqualTo(id);
        assertThat(reported.getStringProperty("JMSXGroupID")).isEqualTo("A");
        assertThat(reported.getContent()).isNull();
    }

    @Test
    void anExpiryIsReportedWithTheMessagesId() throws Exception {
        String expiring = "ExpiryIT." + queue;
        TextReceiver advisories = consume(ADVISORY + "Expired.Queue." + expiring);
        TextSender sender = sender(expiring).timeToLive(Duration.ofMillis(200));
        Message sent = sender.text("a");

        sender.send(sent);

        Message advisory = advisories.next();
        assertThat(advisory.getStringProperty("orignalMessageId")).isEqualTo(sent.getJMSMessageID());
        assertThat(structure(advisory, Message.class).getJMSMessageID()).isEqualTo(sent.getJMSMessageID());
    }

    @WithEveryClient
    void everyClientReadsAnAdvisory(ClientVersion version) throws Exception {
        consume(queue);

        Message advisory = client().version(version)
                .consume(ADVISORY + "Consumer.Queue." + queue)
                .next();

        assertThat(advisory.getIntProperty("consumerCount")).isEqualTo(1);
    }

    private static <T> T structure(Message advisory, Class<T> type) {
        Object structure = ((ActiveMQMessage) advisory).getDataStructure();
        assertThat(structure).isInstanceOf(type);
        return type.cast(structure);
    }

    /** Other tests use the broker too. */
    private static <T> T skipTo(TextReceiver advisories, Class<T> type, Predicate<T> wanted) throws JMSException {
        while (true) {
            Object structure = ((ActiveMQMessage) advisories.next()).getDataStructure();
            if (type.isInstance(structure) && wanted.test(type.cast(structure))) {
                return type.cast(structure);
            }
        }
    }
}
