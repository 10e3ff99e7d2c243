package io.waybill.bridge.scenario;

import static io.waybill.bridge.memory.MemoryNetwork.connector;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.config.BridgeRules;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import io.waybill.openwire.codec.PeerFrame;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which messages cross a bridge. */
class DemandTest {

    private static final Destination ORDERS = Destination.queue("orders");
    private static final Destination PRICES = Destination.topic("prices.gold");
    /** Far longer than news and messages need to cross. */
    private static final int SETTLE_MS = 1000;

    private final TestNetwork network = new TestNetwork();
    private final TestBroker far = network.start("far");

    private static BridgeRules rules(boolean duplex, int ttl, List<Destination> always, List<Destination> never) {
        return new BridgeRules(duplex, ttl, ttl, true, false, true, 1000, true, false, false, List.of(), always, never);
    }

    private TestBroker near(BridgeRules rules) {
        TestBroker near = network.start("near", connector("far", rules));
        network.runFor(SETTLE_MS);
        return near;
    }

    private void send(TestBroker broker, Destination to, String... labels) {
        broker.client.send(to, labels);
        network.runFor(SETTLE_MS);
    }

    @Test
    void onlyWhatARemoteConsumerSelectsCrosses() throws Refusal {
        TestBroker near = near(BridgeRules.DEFAULT);
        send(near, ORDERS, "a1", "b1");
        assertThat(far.messagesKept()).isZero();

        TestClient.Receiving remote = far.client.subscribe(ORDERS, null, "b");
        network.runFor(SETTLE_MS);

        assertThat(remote.labels).containsExactly("b1");
        assertThat(far.messagesKept()).isOne();
    }

    @Test
    void aQueueThatIsIncludedStaticallyCrossesWithoutAConsumer() {
        TestBroker near = near(rules(false, 1, List.of(ORDERS), List.of()));

        send(near, ORDERS, "a1");

        assertThat(far.messagesKept()).isOne();
        assertThat(near.messagesKept()).isZero();
    }

    @Test
    void anExcludedQueueStaysBehindEvenForAConsumerOfAWildcard() throws Refusal {
        TestClient.Receiving remote = far.client.subscribe(Destination.queue(">"));
        TestBroker near = near(rules(false, 1, List.of(), List.of(Destination.queue("private.>"))));

        send(near, Destination.queue("private.notes"), "a1");
        send(near, ORDERS, "b1");

        assertThat(remote.labels).containsExactly("b1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyADuplexBridgeCarriesMessagesToTheBrokerThatDialled(boolean duplex) throws Refusal {
        TestClient.Receiving consumer =
                near(rules(duplex, 1, List.of(), List.of())).client.subscribe(ORDERS);

        send(far, ORDERS, "a1");

        assertThat(consumer.labels).hasSize(duplex ? 1 : 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aMessageCrossesTwoBridgesOnlyIfItsTtlAllows(int ttl) throws Refusal {
        BridgeRules rules = rules(false, ttl, List.of(), List.of());
        TestClient.Receiving remote = far.client.subscribe(ORDERS);
        near(rules);
        TestBroker first = network.start("first", connector("near", rules));

        send(first, ORDERS, "a1");

        assertThat(remote.labels).hasSize(ttl - 1);
    }

    @Test
    void aTopicsMessageCrossesOnceForAllRemoteSubscribers() throws Refusal {
        TestClient.Receiving one = far.client.subscribe(PRICES);
        TestClient.Receiving other = far.client.subscribe(Destination.topic("prices.*"));

        send(near(BridgeRules.DEFAULT), PRICES, "a1");

        assertThat(one.labels).containsExactly("a1");
        assertThat(other.labels).containsExactly("a1");
        assertThat(network.frames)
                .filteredOn(PeerFrame.Forward.class::isInstance)
                .hasSize(1);
    }

    @Test
    void aDurableSubscriberGetsWhatWasSentWhileTheLinkWasDown() throws Refusal {
        TestClient.Receiving remote = far.client.subscribe(PRICES, "audit", null);
        TestBroker near = near(BridgeRules.DEFAULT);
        near.cutLinks();
        network.runUntil(() -> !near.isLinked());

        send(near, PRICES, "a1", "a2");

        assertThat(remote.labels).containsExactly("a1", "a2");
    }

    @Test
    void aTopicThatIsIncludedStaticallyFeedsTheQueuesOverThereBesideADurableSubscriber() throws Refusal {
        Destination topic = Destination.topic("VirtualTopic.orders");
        TestClient.Receiving queue = far.client.subscribe(Destination.queue("Consumer.a.VirtualTopic.orders"));
        far.client.subscribe(topic, "audit", null);
        TestBroker near = near(rules(false, 1, List.of(topic), List.of(Destination.queue("Consumer.>"))));
        near.cutLinks();
        network.runUntil(() -> !near.isLinked());

        send(near, topic, "a1");

        assertThat(queue.labels).containsExactly("a1");
    }
}
