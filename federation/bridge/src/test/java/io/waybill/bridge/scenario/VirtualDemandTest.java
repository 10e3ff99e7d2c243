package io.waybill.bridge.scenario;

import static io.waybill.bridge.memory.MemoryNetwork.connector;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.config.BridgeRules;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.Composite;
import io.waybill.core.policy.Routing;
import io.waybill.core.policy.VirtualDemand;
import io.waybill.core.policy.VirtualTopic;
import io.waybill.openwire.codec.PeerFrame;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A broker asks for the virtual topics and composites that lead to its consumers. */
class VirtualDemandTest {
    private static final Destination TOPIC = Destination.topic("VirtualTopic.orders");
    private static final Destination BILLING = Destination.queue("Consumer.billing.VirtualTopic.orders");
    private static final List<Destination> THE_QUEUES = List.of(Destination.queue("Consumer.>"));
    private static final int SETTLE_MS = 1100;

    private final TestNetwork network = new TestNetwork();
    private final TestBroker far = network.start("far");

    private static BridgeRules rules(boolean virtualDemand, boolean conduit, List<Destination> excluded) {
        return new BridgeRules(
                true, 2, 2, conduit, false, true, 1000, true, false, virtualDemand, List.of(), List.of(), excluded);
    }

    private static Routing routing(VirtualDemand demand, Composite... composites) {
        return new Routing(List.of(VirtualTopic.DEFAULT), List.of(composites), List.of(), demand);
    }

    private static Composite composite(Destination from, Destination... to) {
        return new Composite(
                from,
                Stream.of(to).map(each -> new Composite.Target(each, null)).toList(),
                Composite.Keeps.NOTHING,
                false);
    }

    private TestBroker near(BridgeRules rules) {
        return network.start("near", connector("far", rules));
    }

    private void send(TestBroker broker, Destination to, String... labels) {
        network.runFor(SETTLE_MS);
        broker.client.send(to, labels);
        network.runFor(SETTLE_MS);
    }

    private long crossed() {
        return network.frames.stream()
                .filter(PeerFrame.Forward.class::isInstance)
                .count();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTopicFeedsEveryQueueOverThereForAsLongAsOneHasAConsumer(boolean conduit) throws Refusal {
        far.reload(routing(VirtualDemand.CONSUMERS));
        TestClient.Receiving subscriber = far.client.subscribe(TOPIC);
        TestBroker near = near(rules(true, conduit, THE_QUEUES));
        network.runFor(SETTLE_MS);
        TestClient.Receiving billing = far.client.subscribe(BILLING);
        TestClient.Receiving audit = far.client.subscribe(Destination.queue("Consumer.audit.VirtualTopic.>"));

        send(near, TOPIC, "a1", "a2");

        assertThat(List.of(subscriber, billing, audit))
                .allSatisfy(each -> assertThat(each.labels).containsExactly("a1", "a2"));
        assertThat(crossed()).isEqualTo(conduit ? 2 : 6);

        List.of(subscriber, billing, audit).forEach(TestClient.Receiving::close);
        network.frames.clear();
        send(near, TOPIC, "a3");
        assertThat(crossed()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"NONE, true", "CONSUMERS, false"})
    void bothBrokersHaveToAgree(VirtualDemand asks, boolean listens) throws Refusal {
        far.reload(routing(asks));
        far.client.subscribe(BILLING);

        send(near(rules(listens, true, THE_QUEUES)), TOPIC, "a1");

        assertThat(crossed()).isZero();
    }

    @Test
    void aQueueThatIsBridgedItselfGetsEachMessageOnce() throws Refusal {
        far.reload(routing(VirtualDemand.CONSUMERS));
        TestClient.Receiving billing = far.client.subscribe(BILLING);
        TestClient.Receiving subscriber = far.client.subscribe(TOPIC);

        send(near(rules(true, true, List.of())), TOPIC, "a1");

        assertThat(billing.labels).containsExactly("a1");
        assertThat(subscriber.labels).containsExactly("a1");
    }

    @Test
    void aQueueCanAskByItselfUntilItIsDeleted() throws Refusal {
        far.reload(routing(VirtualDemand.QUEUES));
        far.client.subscribe(BILLING).close();
        TestBroker near = near(rules(true, true, THE_QUEUES));

        send(near, TOPIC, "a1");
        assertThat(far.messagesKept()).isOne();

        far.engine
                .operator()
                .delete(BILLING, "a test", refusal -> assertThat(refusal).isNull());
        send(near, TOPIC, "a2");
        assertThat(crossed()).isOne();
    }

    @Test
    void everyCompositeThatLeadsToAConsumerIsAskedForAndAReloadChangesWhichDo() throws Refusal {
        Destination intake = Destination.queue("intake");
        Destination events = Destination.topic("events");
        Destination work = Destination.queue("work");
        TestClient.Receiving worker = far.client.subscribe(work);
        TestBroker near = near(rules(true, true, List.of()));
        network.runFor(SETTLE_MS);

        far.reload(routing(VirtualDemand.CONSUMERS, composite(intake, work), composite(events, work)));
        send(near, intake, "a1");
        send(near, events, "b1");
        send(near, work, "c1");
        assertThat(worker.labels).containsExactly("a1", "b1", "c1");
        worker.acknowledgeAll();

        far.reload(routing(VirtualDemand.CONSUMERS, composite(events, work)));
        send(near, intake, "a2");
        send(near, events, "b2");
        assertThat(worker.labels).containsExactly("a1", "b1", "c1", "b2");
        assertThat(near.messagesKept()).isOne();
    }

    @Test
    void demandTravelsBothWaysAndOverTwoBridges() throws Refusal {
        BridgeRules rules = rules(true, true, THE_QUEUES);
        near(rules);
        TestBroker first = network.start("first", connector("near", rules));
        List.of(first, far).forEach(broker -> broker.reload(routing(VirtualDemand.CONSUMERS)));
        List<TestClient.Receiving> ends = List.of(first.client.subscribe(BILLING), far.client.subscribe(BILLING));

        send(first, TOPIC, "a1");
        send(far, TOPIC, "b1");

        assertThat(ends).allSatisfy(each -> assertThat(each.labels).containsExactly("a1", "b1"));
    }
}
