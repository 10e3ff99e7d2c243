package io.waybill.openwire.session;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.Overflow;
import io.waybill.core.policy.Retention;
import io.waybill.core.policy.RetryPolicy;
import io.waybill.core.policy.RoutePolicy;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.openwire.transport.RawClient;
import io.waybill.transport.MemoryBroker;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerControl;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.MessagePull;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.command.XATransactionId;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Well-formed commands in an order that makes no sense. Whatever throws on the engine's thread stops the broker. */
class RandomCommandsTest {

    private static final int STEPS = 4_000;
    private static final int RECENT_DISPATCHES = 6;
    private static final List<String> DESTINATIONS = List.of(
            "queue://plain",
            "queue://strict",
            "queue://retry",
            "queue://once",
            "queue://ActiveMQ.DLQ",
            "topic://plain",
            "topic://retry",
            "queue://*",
            "queue://plain,strict,topic://plain",
            "topic://>",
            "topic://VirtualTopic.a",
            "queue://Consumer.x.VirtualTopic.a",
            "topic://ActiveMQ.Advisory.>",
            "temp-queue://c:1",
            "temp-topic://c:2",
            "topic://ActiveMQ.Advisory.TempQueue,ActiveMQ.Advisory.TempTopic");

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("openwire.seeds", 4));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyCommandIsAnsweredAndNoneStopsTheBroker(int seed) throws IOException {
        Random random = new Random(seed);
        try (var broker = OpenWireBroker.start(RandomCommandsTest::policy);
                var first = new Peer(broker, "a", random);
                var second = new Peer(broker, "b", random)) {
            for (int step = 0; step < STEPS; step++) {
                (random.nextBoolean() ? first : second).step();
            }

            assertThat(broker.records()).map(LogRecord::reason).contains(Reason.ACKNOWLEDGED, Reason.REJECTED);
        }
    }

    private static DestinationPolicy policy(Destination destination) {
        String name = destination.name();
        boolean strict = name.equals("strict");
        boolean retries = strict || name.equals("retry");
        return new DestinationPolicy(
                new LimitPolicy(UNLIMITED, UNLIMITED, Overflow.FAIL, UNLIMITED),
                new DispatchPolicy(strict ? Ordering.STRICT : Ordering.STICKY, name.equals("retry"), false),
                new FailurePolicy(
                        retries ? new RetryPolicy(2, 1, 1, 1, RetryPolicy.Exhausted.DEAD_LETTER) : null,
                        UNLIMITED,
                        name.equals("once"),
                        DeadLetterPolicy.DEFAULT),
                RoutePolicy.DEFAULT,
                retries && destination.isTopic() ? new Retention(3, UNLIMITED, UNLIMITED) : null,
                DestinationPolicy.DEFAULT.stallAfterMs(),
                UNLIMITED);
    }

    private static final class Peer implements AutoCloseable {

        private final MemoryBroker broker;
        private final String name;
        private final Random random;
        private final List<MessageDispatch> dispatches = new ArrayList<>();
        private RawClient socket;
        private int commands;
        private boolean mayBeOutOfStep;

        Peer(MemoryBroker broker, String name, Random random) throws IOException {
            this.broker = broker;
            this.name = name;
            this.random = random;
            socket = new RawClient(broker.address());
            logIn();
        }

        void step() throws IOException {
            try {
                randomStep();
            } catch (EOFException | SocketException closed) {
                assertThat(mayBeOutOfStep)
                        .as("only a wrong acknowledgement closes a connection")
                        .isTrue();
                reconnect();
            }
        }

        private void reconnect() throws IOException {
            socket.close();
            socket = new RawClient(broker.address());
            mayBeOutOfStep = false;
            logIn();
        }

        private void randomStep() throws IOException {
            int draw = random.nextInt(200);
            if (draw == 0) {
                reconnect();
            } else if (draw == 1) {
                ask(new RemoveInfo(new ConnectionId(name)));
                ask(command());
                ask(connectionInfo());
            } else {
                ask(command());
            }
        }

        private void logIn() throws IOException {
            socket.handshake(0);
            ask(connectionInfo());
        }

        private void ask(Command command) throws IOException {
            command.setCommandId(++commands);
            command.setResponseRequired(true);
            mayBeOutOfStep |= command instanceof MessageAck;
            socket.send(command);
            Command next = socket.read(Command.class);
            while (!(next instanceof Response response)) {
                if (next instanceof MessageDispatch dispatch && dispatch.getMessage() != null) {
                    dispatches.add(dispatch);
                }
                next = socket.read(Command.class);
            }
            assertThat(response.getCorrelationId()).isEqualTo(commands);
        }

        private Command command() throws IOException {
            return switch (random.nextInt(20)) {
                case 0, 1 -> consumerInfo();
                case 2 -> random.nextInt(4) == 0 ? producerInfo() : removeInfo();
                case 3 -> new DestinationInfo(new ConnectionId(name), (byte) random.nextInt(2), destination());
                case 4, 5, 6 ->
                    new TransactionInfo(
                            new ConnectionId(name),
                            transaction(),
                            oneOf(0, 0, 0, 0, 1, 1, 2, 2, 3, 4, 5, 6, 7).byteValue());
                case 7 -> random.nextBoolean() ? pull() : random.nextBoolean() ? control() : unsubscribe();
                case 8, 9, 10, 11, 12 -> message();
                default -> dispatches.isEmpty() ? message() : ack();
            };
        }

        private ConnectionInfo connectionInfo() {
            var info = new ConnectionInfo(new ConnectionId(name));
            info.setClientId(name);
            info.setFaultTolerant(random.nextInt(4) == 0);
            info.setFailoverReconnect(random.nextBoolean());
            return info;
        }

        private ConsumerInfo consumerInfo() {
            var info = new ConsumerInfo(consumer());
            info.setDestination(destination());
            info.setPrefetchSize(prefetch());
            info.setBrowser(random.nextInt(6) == 0);
            info.setExclusive(random.nextInt(6) == 0);
            info.setNoLocal(random.nextInt(6) == 0);
            info.setRetroactive(random.nextBoolean());
            info.setPriority(oneOf(0, 0, -128, 127).byteValue());
            info.setSelector(random.nextInt(3) == 0 ? oneOf("red", "blue", " ", "bad") : null);
            info.setSubscriptionName(random.nextInt(4) == 0 ? oneOf("s", "") : null);
            return info;
        }

        private ProducerInfo producerInfo() {
            var info = new ProducerInfo(
                    new ProducerId(new SessionId(new ConnectionId(name), random.nextInt(2)), random.nextInt(3)));
            info.setDestination(destination());
            return info;
        }

        private RemoveInfo removeInfo() {
            ConsumerId consumer = consumer();
            var info = new RemoveInfo(random.nextInt(5) == 0 ? consumer.getParentId() : consumer);
            info.setLastDeliveredSequenceId(oneOf(-2L, -1L, 0L, (long) random.nextInt(STEPS), Long.MAX_VALUE));
            return info;
        }

        private MessagePull pull() {
            var pull = new MessagePull();
            pull.setConsumerId(consumer());
            pull.setTimeout(oneOf(Long.MIN_VALUE, -1L, 0L, 1L, Long.MAX_VALUE - 1));
            return pull;
        }

        private ConsumerControl control() {
            var control = new ConsumerControl();
            control.setConsumerId(consumer());
            control.setPrefetch(prefetch());
            return control;
        }

        private RemoveSubscriptionInfo unsubscribe() {
            var info = new RemoveSubscriptionInfo();
            info.setSubscriptionName(oneOf("s", ""));
            return info;
        }

        private ActiveMQMessage message() throws IOException {
            var message = new ActiveMQMessage();
            long sequence = random.nextInt(20) == 0 ? oneOf(Long.MIN_VALUE, -1L, 0L, Long.MAX_VALUE) : commands;
            message.setMessageId(new MessageId(name + ":1:" + (sequence == commands ? 1 : 2), sequence));
            message.setProducerId(message.getMessageId().getProducerId());
            message.setDestination(destination());
            message.setTransactionId(sometimesATransaction());
            message.setPersistent(random.nextBoolean());
            message.setPriority(oneOf(4, 4, -128, 127).byteValue());
            message.setType(oneOf("red", "blue"));
            message.setGroupID(random.nextBoolean() ? oneOf("A", "B", "") : null);
            message.setGroupSequence(oneOf(0, 0, 1, -1));
            message.setExpiration(oneOf(0L, 0L, 0L, 0L, -1L, Long.MAX_VALUE, System.currentTimeMillis() + 5));
            if (random.nextInt(10) == 0) {
                message.setProperty("AMQ_SCHEDULED_DELAY", oneOf(-1L, 0L, 1L, Long.MAX_VALUE));
                message.setProperty("AMQ_SCHEDULED_REPEAT", random.nextInt(3));
            }
            return message;
        }

        private MessageAck ack() {
            var ack = new MessageAck(recentDispatch(), (byte) random.nextInt(7), oneOf(1, 1, 2, -1, Integer.MAX_VALUE));
            if (random.nextBoolean()) {
                ack.setFirstMessageId(recentDispatch().getMessage().getMessageId());
            }
            ack.setTransactionId(sometimesATransaction());
            return ack;
        }

        private MessageDispatch recentDispatch() {
            return dispatches.get(Math.max(0, dispatches.size() - 1 - random.nextInt(RECENT_DISPATCHES)));
        }

        private ActiveMQDestination destination() {
            return ActiveMQDestination.createDestination(
                    DESTINATIONS.get(random.nextInt(DESTINATIONS.size())), ActiveMQDestination.QUEUE_TYPE);
        }

        private ConsumerId consumer() {
            return new ConsumerId(new SessionId(new ConnectionId(name), random.nextInt(2)), random.nextInt(3));
        }

        private int prefetch() {
            return oneOf(-1, 0, 1, 3, 10, Integer.MAX_VALUE);
        }

        /** Both peers use the same two XA branches. */
        private TransactionId transaction() {
            if (random.nextBoolean()) {
                var xid = new XATransactionId();
                xid.setGlobalTransactionId(new byte[random.nextInt(2)]);
                return xid;
            }
            return new LocalTransactionId(new ConnectionId(name), random.nextInt(2));
        }

        private @Nullable TransactionId sometimesATransaction() {
            return random.nextInt(3) == 0 ? transaction() : null;
        }

        @SafeVarargs
        private <T> T oneOf(T... choices) {
            return choices[random.nextInt(choices.length)];
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }
}
