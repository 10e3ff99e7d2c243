package io.waybill.bridge.scenario;

import static io.waybill.bridge.memory.MemoryNetwork.connector;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.bridge.memory.MemoryTransport;
import io.waybill.config.BridgeRules;
import io.waybill.core.engine.api.InvalidCall;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.TaskOwner;
import io.waybill.core.engine.feature.transfer.PeerTransfers;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.SystemQueues;
import io.waybill.openwire.codec.Command;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.PeerFrame;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Neither a peer that says what none should, nor an exception in a bridge, costs more than that link. */
class FaultyLinkTest {

    private static final Destination ORDERS = Destination.queue("orders");
    private static final List<Destination> DESTINATIONS = List.of(
            ORDERS,
            Destination.queue("orders,other"),
            Destination.queue("orders.>"),
            Destination.queue(","),
            Destination.queue("ActiveMQ.DLQ"),
            SystemQueues.remotePointsFor("far"),
            Destination.topic("prices"),
            Destination.topic(">"),
            Destination.topic("VirtualTopic.orders"),
            Destination.topic("ActiveMQ.Advisory.Consumer.>"),
            new Destination(Destination.Kind.TEMPORARY_QUEUE, "ID:near:1"),
            new Destination(Destination.Kind.TEMPORARY_TOPIC, "nameless"));

    private final TestNetwork network = new TestNetwork();
    private final TestBroker near = network.start("near", connector("far", BridgeRules.DEFAULT));
    private final TestBroker far = network.start("far");
    private final List<RuntimeException> contained = new ArrayList<>();
    private TestClient.Receiving remote;

    @BeforeEach
    void link() throws Refusal {
        remote = far.client.subscribe(ORDERS);
        network.runUntil(() -> near.isLinked() && near.bridge().subscriptions() == 1);
    }

    @Test
    void anInquiryThatNamesOneTransferTwiceClosesThatLink() throws Refusal {
        remote.close();
        send(near, forward(ORDERS, null, 1, 7));
        network.runUntil(() -> far.messagesKept() == 1);

        send(near, new PeerFrame.Inquiry(true, new long[] {7, 7}));

        network.runUntil(() -> !far.isLinked());
        assertThat(far.bridge().lastError()).isEqualTo("its inquiry names a transfer twice");
        network.runUntil(far::isLinked);
        assertThat(far.messagesKept()).isOne();
    }

    @Test
    void theEngineRefusesToRecallOneTransferTwiceBeforeItRecordsAnything() {
        remote.close();
        send(near, forward(ORDERS, null, 1, 7));
        network.runUntil(() -> far.messagesKept() == 1);
        PeerTransfers transfers = far.engine
                .transfers()
                .of(far.engine.transfers().openIds().iterator().next());
        TaskOwner caller = contained::add;

        caller.run(() -> transfers.returnRecalled(List.of(transfers.inbound(7), transfers.inbound(7))));

        assertThat(contained).singleElement().isInstanceOf(InvalidCall.class);
        assertThat(transfers.inbound(7).isHeld()).isTrue();
    }

    /** The sender throws in a reply of the engine's, and the receiver as it confirms. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLinkThatThrowsIsReplacedAndEachMessageCrossesOnce(boolean atTheSender) {
        plantFault(atTheSender ? near : far);

        near.client.send(ORDERS, "a1", "a2", "a3");

        network.runUntil(() -> !contained.isEmpty() && near.isLinked() && remote.labels.size() == 3);
        remote.acknowledgeAll();
        network.runUntil(() -> near.messagesKept() == 0);
        assertThat(remote.labels).containsExactly("a1", "a2", "a3");
        assertThat(contained).hasSize(1);
    }

    @Test
    void aLinkThatThrowsAsItHearsOfANewConsumerDoesNotDisturbThatConsumer() throws Refusal {
        plantFault(far);

        TestClient.Receiving newcomer = far.client.subscribe(Destination.queue("other"));
        near.client.send(Destination.queue("other"), "a1");

        network.runUntil(() -> newcomer.labels.size() == 1);
        assertThat(contained).hasSize(1);
    }

    /** Nothing may even be contained: all that a peer can send is checked. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void senselessFramesThrowNothing(long seed) throws Refusal {
        Random random = new Random(seed);
        for (int step = 0; step < 1500; step++) {
            switch (random.nextInt(12)) {
                case 0 -> near.client.send(ORDERS, "a" + step, "b" + step);
                case 1 -> remote.acknowledgeAll();
                case 2 -> {
                    remote.close();
                    network.runFor(random.nextInt(200));
                    remote = random.nextBoolean() ? far.client.subscribe(ORDERS) : remote;
                }
                default -> {
                    PeerFrame frame = senseless(random);
                    send(frame instanceof PeerFrame.Forward || random.nextBoolean() ? near : far, frame);
                }
            }
            network.runFor(random.nextInt(5));
            network.runUntil(() -> !near.endpoint.transports().isEmpty());
        }

        near.cutLinks();
        TestClient.Receiving fresh = far.client.subscribe(Destination.queue("fresh"));
        near.client.send(Destination.queue("fresh"), "z");
        network.runUntil(() -> fresh.labels.contains("z"));
    }

    private PeerFrame senseless(Random random) {
        Destination destination = DESTINATIONS.get(random.nextBoolean() ? 0 : random.nextInt(DESTINATIONS.size()));
        long[] numbers = numbers(random);
        return switch (random.nextInt(9)) {
            case 0 -> new PeerFrame.Progress(numbers, numbers(random));
            case 1 -> new PeerFrame.Forget(numbers);
            case 2 -> new PeerFrame.Inquiry(random.nextBoolean(), numbers);
            case 3 ->
                new PeerFrame.Verdict(
                        numbers(random), numbers, random.longs(numbers.length).toArray());
            case 4 -> new PeerFrame.Response(random.nextInt(8), null);
            case 5, 6 ->
                new PeerFrame.Advisory(
                        new ConsumerId("peer", 1, 1),
                        Destination.topic("ActiveMQ.Advisory.Consumer.Queue.orders"),
                        new MessageId("ID:peer:0:0", 1),
                        news(random, destination));
            default -> forward(destination, random.nextBoolean() ? null : "a", random.nextInt(50), number(random));
        };
    }

    private static Command news(Random random, Destination destination) {
        var id = new ConsumerId("peer", 1, random.nextInt(4));
        String name = random.nextBoolean() ? null : "s" + random.nextInt(2);
        return switch (random.nextInt(5)) {
            case 0 -> new Command.RemoveInfo(id, Command.RemoveInfo.UNKNOWN);
            case 1 -> new Command.RemoveSubscriptionInfo("peer", "s" + random.nextInt(2));
            case 2 -> new Command.DestinationInfo("peer", destination, random.nextBoolean());
            default ->
                new Command.ConsumerInfo(
                        id,
                        destination,
                        random.nextInt(),
                        random.nextBoolean() ? null : "a",
                        name,
                        false,
                        false,
                        random.nextBoolean(),
                        false,
                        (byte) random.nextInt(),
                        "peer",
                        List.of(),
                        List.of());
        };
    }

    private long[] numbers(Random random) {
        return LongStream.generate(() -> number(random))
                .limit(random.nextInt(4))
                .toArray();
    }

    /** Often that of a recent transfer. */
    private long number(Random random) {
        List<Long> recent = network.frames.stream()
                .skip(Math.max(0, network.frames.size() - 30))
                .filter(frame -> frame instanceof PeerFrame.Forward forward && forward.transfer() != null)
                .map(frame -> ((PeerFrame.Forward) frame).transfer().number())
                .toList();
        return recent.isEmpty() || random.nextInt(4) == 0
                ? random.nextInt(-2, 4)
                : recent.get(random.nextInt(recent.size()));
    }

    private static PeerFrame forward(Destination to, String group, long sequence, long number) {
        var message = new Message(
                new MessageId("ID:peer:1:1", sequence),
                to,
                sequence % 5 != 0,
                4,
                0,
                sequence % 7 == 0 ? 1 : 0,
                group,
                0,
                "x",
                null,
                null,
                null,
                Message.NO_BYTES,
                Message.NO_BYTES,
                Body.NONE);
        return new PeerFrame.Forward(1, number == 0, message, 0, new PeerFrame.TransferInfo(number, sequence % 3 == 0));
    }

    private void plantFault(TestBroker at) {
        at.endpoint.faults = contained::add;
        at.endpoint.transports().get(0).sendFault = () -> new IllegalStateException("a planted fault");
    }

    private static void send(TestBroker from, PeerFrame frame) {
        for (MemoryTransport transport : from.endpoint.transports()) {
            transport.send(frame);
            transport.flush(null);
        }
    }
}
