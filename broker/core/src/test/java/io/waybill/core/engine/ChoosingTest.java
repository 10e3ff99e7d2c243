package io.waybill.core.engine;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.RoutePolicy;
import io.waybill.core.port.Selector;
import io.waybill.core.state.BrokerState;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which message a consumer gets, and how many are looked at to find it. A selector here is a correlation id, or "*". */
class ChoosingTest {

    private static final Destination PLAIN = Destination.queue("work.plain");
    private static final Destination OTHER = Destination.queue("work.other");
    private static final Destination PRIORITIZED = Destination.queue("urgent");

    private final Silence silence = new Silence();
    private final Engine engine = Engine.start(
            new EngineSettings(
                    "test", "id", ChoosingTest::policy, new BrokerLimits(1 << 28, UNLIMITED), warning -> {}, ById::new),
            new BrokerState(ByteBuffer::allocate),
            (batch, committed) -> committed.run(),
            silence,
            silence);
    private final Session client =
            engine.connect(new ClientInfo("connection", "client", null, "tcp://client"), silence);
    private long sent;
    private int judged;

    ChoosingTest() throws Refusal {}

    @Test
    void aReplyIsFoundBehindABacklogWithoutLookingAtIt() throws Refusal {
        for (int i = 0; i < 20_000; i++) {
            send(PLAIN, "unclaimed-" + i, null, 4);
        }
        send(PLAIN, "mine", null, 4);

        assertThat(take(PLAIN, "mine", 10)).extracting(Message::correlationId).containsExactly("mine");
        assertThat(judged).isOne();
    }

    @Test
    void everyMessageWithACorrelationIdIsFoundInOrderWhateverComesAndGoes() throws Refusal {
        SplittableRandom random = new SplittableRandom(1);
        Map<String, ArrayDeque<Long>> waiting = new HashMap<>();
        for (int step = 0; step < 3000; step++) {
            String id = "id-" + random.nextInt(40);
            ArrayDeque<Long> expected = waiting.computeIfAbsent(id, unused -> new ArrayDeque<>());
            if (random.nextInt(3) > 0) {
                send(PLAIN, id, null, 4);
                expected.addLast(sent);
                continue;
            }
            int most = random.nextInt(1, 5);
            List<Long> oldest = Stream.generate(expected::pollFirst)
                    .limit(most)
                    .filter(Objects::nonNull)
                    .toList();
            assertThat(take(PLAIN, id, most))
                    .extracting(each -> each.id().sequence())
                    .isEqualTo(oldest);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "*"})
    void priorityChoosesBetweenGroupsAndNeverWithinOne(String selector) throws Refusal {
        send(PRIORITIZED, "low", null, 1);
        send(PRIORITIZED, "a-low", "a", 2);
        send(PRIORITIZED, "a-top", "a", 9);
        send(PRIORITIZED, "b-high", "b", 7);
        send(PRIORITIZED, "usual", null, 4);
        send(PRIORITIZED, "high", null, 7);

        assertThat(take(PRIORITIZED, selector, 10))
                .extracting(Message::correlationId)
                .containsExactly("b-high", "high", "usual", "a-low", "a-top", "low");
    }

    @Test
    void aBusyQueueDoesNotKeepAWildcardConsumerFromAnother() throws Refusal {
        for (int i = 0; i < 10; i++) {
            send(PLAIN, "busy", null, 4);
            send(OTHER, "other", null, 4);
        }
        Taker taker = new Taker();
        Subscriber subscriber = subscribe(Destination.queue("work.*"), null, 1, taker);
        for (int i = 0; i < 6; i++) {
            settleDown();
            subscriber.acknowledge(subscriber.held(), null);
        }

        assertThat(taker.got)
                .hasSize(6)
                .filteredOn(each -> each.destination().equals(OTHER))
                .hasSize(3);
    }

    @Test
    void aReplyToThatWouldBreakTheStockClientIsRefused() {
        List<Refusal> refusals = new ArrayList<>();
        for (String name : List.of(" ", ",", "replies?a=%")) {
            client.send(message(PLAIN, "id", null, 4, Destination.queue(name)), null, Confirm.WHEN_SAFE, refusals::add);
        }
        settleDown();

        assertThat(refusals)
                .hasSize(3)
                .allSatisfy(refusal -> assertThat(refusal).hasMessageContaining("to reply to"));
    }

    private List<Message> take(Destination queue, String selector, int prefetch) throws Refusal {
        Taker taker = new Taker();
        Subscriber subscriber = subscribe(queue, selector, prefetch, taker);
        settleDown();
        subscriber.acknowledge(subscriber.held(), null);
        subscriber.close(null);
        return taker.got;
    }

    private Subscriber subscribe(Destination queue, String selector, int prefetch, Taker taker) throws Refusal {
        return client.subscribe(
                new Subscription("consumer", queue, null, selector, prefetch, 0, false, false, false), taker);
    }

    private void settleDown() {
        // No time passes here, so a pause that the engine asks for is a few more turns.
        for (int resting = 0; resting < 10; ) {
            resting = engine.turn() == 0 ? 0 : resting + 1;
        }
    }

    private void send(Destination queue, String correlationId, String group, int priority) {
        client.send(message(queue, correlationId, group, priority, null), null, Confirm.ONLY_IF_REFUSED, refusal -> {});
    }

    private Message message(Destination queue, String correlationId, String group, int priority, Destination replyTo) {
        return new Message(
                new MessageId("producer", ++sent),
                queue,
                false,
                priority,
                0,
                0,
                group,
                0,
                correlationId,
                replyTo,
                null,
                null,
                Message.NO_BYTES,
                Message.NO_BYTES,
                Body.NONE);
    }

    private static DestinationPolicy policy(Destination destination) {
        return new DestinationPolicy(
                LimitPolicy.DEFAULT,
                new DispatchPolicy(Ordering.STICKY, false, destination.equals(PRIORITIZED)),
                FailurePolicy.DEFAULT,
                RoutePolicy.DEFAULT,
                null,
                UNLIMITED,
                UNLIMITED);
    }

    private final class ById implements Selector {
        private final String id;

        ById(String text) {
            id = text.equals("*") ? null : text;
        }

        @Override
        public boolean matches(Message message, int redeliveries) {
            judged++;
            return id == null || id.equals(message.correlationId());
        }

        @Override
        public String correlationId() {
            return id;
        }
    }

    private static final class Taker extends Silence {
        final List<Message> got = new ArrayList<>();

        @Override
        public void deliver(Delivery delivery, Message message) {
            got.add(message);
        }
    }
}
