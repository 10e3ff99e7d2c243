package io.waybill.e2e.destinations;

import static io.waybill.support.client.Messages.deliveryCount;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.Test;

/** Topics whose subscriptions are queues. */
class VirtualTopicIT extends EndToEnd {
    private final String name = "VirtualTopic." + queue;
    private final String virtualTopic = "topic://" + name;

    @Test
    void eachConsumerQueueGetsACopyAndSoDoesAPlainSubscriber() throws Exception {
        consume("Consumer.offline." + name).disconnect();
        TextReceiver online = consume("Consumer.online." + name);
        TextReceiver plain = consume(virtualTopic);

        sender(virtualTopic).send("a", "b");

        var copy = (ActiveMQMessage) online.expect("a", "b");
        assertThat(copy.getJMSDestination()).hasToString("queue://Consumer.online." + name);
        assertThat(copy.getOriginalDestination()).hasToString(virtualTopic);
        assertThat(plain.expect("a", "b").getJMSDestination()).hasToString(virtualTopic);
        consume("Consumer.offline." + name).expect("a", "b");
    }

    @Test
    void aQueueCollectsOnlyOnceItExists() throws Exception {
        TextSender sender = sender(virtualTopic).send("before");
        TextReceiver late = consume("Consumer.late." + name);

        sender.send("after");

        late.expect("after");
    }

    @Test
    void consumersOfOneQueueShareItGroupByGroup() throws Exception {
        TextReceiver first = consume("Consumer.shared." + name);
        TextReceiver second = consume("Consumer.shared." + name);

        sender(virtualTopic)
                .sendInGroup("A", "A1")
                .sendInGroup("B", "B1")
                .sendInGroup("A", "A2")
                .sendInGroup("B", "B2");

        first.expect("A1", "A2");
        second.expect("B1", "B2");
    }

    @Test
    void aQueueWithAWildcardCollectsFromEveryMatchingTopic() throws Exception {
        TextReceiver all = consume("Consumer.all." + name + ".>");

        sender(virtualTopic + ".a").send("a");
        all.expect("a");
        sender(virtualTopic + ".b").send("b");
        all.expect("b");
    }

    @Test
    void aCopyThatFailsIsDeadLetteredAlone() throws Exception {
        TextReceiver failing = client().transacted().maximumRedeliveries(0).consume("Consumer.failing." + name);
        consume("Consumer.healthy." + name).disconnect();
        sender(virtualTopic).send("a");

        failing.expect("a");
        failing.rollback();

        failing.expectNothing();
        assertThat(deliveryCount(consume("Consumer.healthy." + name).expect("a")))
                .isEqualTo(1);
    }

    @Test
    @WaybillOnly("Classic forgets an empty queue, and what is published then is missed")
    void anEmptyQueueSurvivesAKillAndSoDoItsCopies() throws Exception {
        ownBroker().start();
        consume("Consumer.early." + name).disconnect();
        sender(virtualTopic).send("before");
        consume("Consumer.empty." + name);

        broker().killAndRestart();
        sender(virtualTopic).send("after");

        consume("Consumer.empty." + name).expect("after");
        var copy = (ActiveMQMessage) consume("Consumer.early." + name).expect("before");
        assertThat(copy.getJMSDestination()).hasToString("queue://Consumer.early." + name);
        assertThat(copy.getOriginalDestination()).hasToString(virtualTopic);
    }
}
