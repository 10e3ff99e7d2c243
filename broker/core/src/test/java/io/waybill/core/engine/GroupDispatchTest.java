package io.waybill.core.engine;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;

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
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.RetryPolicy;
import io.waybill.core.policy.RoutePolicy;
import io.waybill.core.record.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which consumer gets which message. A message "a2" is the second of group "a", and "-2" has no group. */
class GroupDispatchTest {

    private static final Destination ORDERS = Destination.queue("orders");
    private static final int RETRY_DELAY_MS = 100;

    private SteppedBroker broker = new SteppedBroker(DestinationPolicy.DEFAULT);
    private long sent;

    @Test
    void consumersTakeTurnsAtMessagesWithoutAGroup() throws Refusal {
        Worker first = new Worker(10);
        Worker second = new Worker(10);
        send("-1", "-2", "-3", "-4");

        assertThat(first.seen).containsExactly("-1", "-3");
        assertThat(second.seen).containsExactly("-2", "-4");
    }

    @Test
    void aConsumerHoldsNoMoreThanItsPrefetch() throws Refusal {
        Worker worker = new Worker(2);
        send("-1", "-2", "-3", "-4");
        assertThat(worker.seen).containsExactly("-1", "-2");

        worker.acknowledge("-1");
        assertThat(worker.seen).containsExactly("-1", "-2", "-3");
    }

    @Test
    void whereConsumersTakeOneMessageEachANewOneGetsAFewFirstAndTheRestAfterAMoment() throws Refusal {
        receiveSingly(8);

        Worker worker = new Worker(10);
        assertThat(worker.seen).containsExactly("-9", "-10", "-11", "-12");

        settle();
        assertThat(worker.seen).hasSize(10);
    }

    @Test
    void aConsumerThatTakesASecondMessageGetsItsWholePrefetchAndSoDoesTheNext() throws Refusal {
        receiveSingly(8);

        Worker worker = new Worker(10);
        worker.subscriber.acknowledge(worker.subscriber.held().subList(0, 2), null);
        broker.step(3);
        assertThat(worker.seen).hasSize(12);

        worker.subscriber.close(null);
        assertThat(new Worker(10).seen).hasSize(10);
    }

    @Test
    void aFewSingleReceivesChangeNothing() throws Refusal {
        receiveSingly(7);

        assertThat(new Worker(10).seen).hasSize(10);
    }

    /** Leaves a backlog behind. */
    private void receiveSingly(int count) throws Refusal {
        send(IntStream.rangeClosed(1, 30).mapToObj(number -> "-" + number).toArray(String[]::new));
        for (int number = 1; number <= count; number++) {
            Worker worker = new Worker(10);
            worker.acknowledge("-" + number);
            worker.subscriber.close(null);
        }
    }

    @Test
    void aConsumerOfHigherPriorityIsFilledFirst() throws Refusal {
        Worker low = new Worker(10);
        Worker high = new Worker(2, 5, false);
        send("-1", "-2", "-3");

        assertThat(high.seen).containsExactly("-1", "-2");
        assertThat(low.seen).containsExactly("-3");
    }

    @Test
    void anExclusiveConsumerGetsEverythingAndItsSuccessorTheRest() throws Refusal {
        Worker active = new Worker(10, 0, true);
        Worker standby = new Worker(10, 0, true);
        send("a1", "b1", "-1");
        assertThat(standby.seen).isEmpty();

        active.acknowledge("a1");
        active.crash();
        assertThat(standby.drain()).containsExactly("b1", "-1");
    }

    @Test
    void aGroupStaysWithItsConsumerAndAFullOneHoldsUpNoOther() throws Refusal {
        Worker stuck = new Worker(1);
        Worker free = new Worker(10);
        send("a1", "b1", "a2", "b2", "c1");

        assertThat(stuck.seen).containsExactly("a1");
        assertThat(free.seen).containsExactly("b1", "b2", "c1");
    }

    @Test
    void theGroupOfAConsumerThatCrashesGoesOnInOrderElsewhere() throws Refusal {
        Worker owner = new Worker(2);
        send("a1", "a2", "a3");
        Worker heir = new Worker(10);
        assertThat(heir.seen).isEmpty();

        owner.crash();
        assertThat(heir.drain()).containsExactly("a1", "a2", "a3");
    }

    @Test
    void aStrictGroupWaitsForItsRetryWhileOthersGoOn() throws Refusal {
        broker = new SteppedBroker(strict(RetryPolicy.Exhausted.PARK));
        Worker worker = new Worker(10);
        send("a1", "a2", "b1", "b2");
        worker.reject("a1");
        worker.acknowledge("b1");
        assertThat(worker.seen).containsExactly("a1", "b1", "b2");

        broker.step(RETRY_DELAY_MS);
        worker.acknowledge("a1");
        assertThat(worker.seen).containsExactly("a1", "b1", "b2", "a1", "a2");
    }

    @Test
    void aStrictGroupWhoseAttemptsRunOutIsParkedOrGoesOn() throws Refusal {
        assertThat(afterTwoFailures(RetryPolicy.Exhausted.PARK)).containsExactly("a1", "a1");
        assertThat(afterTwoFailures(RetryPolicy.Exhausted.DEAD_LETTER)).containsExactly("a1", "a1", "a2");
    }

    private List<String> afterTwoFailures(RetryPolicy.Exhausted then) throws Refusal {
        broker = new SteppedBroker(strict(then));
        Worker worker = new Worker(10);
        send("a1", "a2");
        for (int attempt = 0; attempt < 2; attempt++) {
            worker.reject("a1");
            broker.step(RETRY_DELAY_MS);
        }
        return worker.seen;
    }

    private static DestinationPolicy strict(RetryPolicy.Exhausted then) {
        var retry = new RetryPolicy(2, RETRY_DELAY_MS, 1, RETRY_DELAY_MS, then);
        return new DestinationPolicy(
                LimitPolicy.DEFAULT,
                new DispatchPolicy(Ordering.STRICT, false, false),
                new FailurePolicy(retry, UNLIMITED, false, DeadLetterPolicy.DEFAULT),
                RoutePolicy.DEFAULT,
                null,
                UNLIMITED,
                UNLIMITED);
    }

    private void send(String... names) throws Refusal {
        Session producer = broker.connect();
        for (String name : names) {
            String group = name.startsWith("-") ? null : name.substring(0, 1);
            var message = new Message(
                    new MessageId("producer", ++sent),
                    ORDERS,
                    true,
                    4,
                    0,
                    0,
                    group,
                    0,
                    name,
                    null,
                    null,
                    null,
                    Message.NO_BYTES,
                    Message.NO_BYTES,
                    Body.NONE);
            producer.send(
                    message,
                    null,
                    Confirm.WHEN_SAFE,
                    refusal -> assertThat(refusal).isNull());
        }
        settle();
    }

    private void settle() {
        broker.step(15);
    }

    private final class Worker extends Silence {
        final List<String> seen = new ArrayList<>();

        private final Map<String, Delivery> held = new HashMap<>();
        private final Session session;
        private final Subscriber subscriber;

        Worker(int prefetch) throws Refusal {
            this(prefetch, 0, false);
        }

        Worker(int prefetch, int priority, boolean exclusive) throws Refusal {
            session = broker.connect();
            subscriber = session.subscribe(
                    new Subscription("worker", ORDERS, null, null, prefetch, priority, exclusive, false, false), this);
            settle();
        }

        @Override
        public void deliver(Delivery delivery, Message message) {
            seen.add(message.correlationId());
            held.put(message.correlationId(), delivery);
        }

        void acknowledge(String name) {
            subscriber.acknowledge(List.of(held.remove(name)), null);
            settle();
        }

        void reject(String name) {
            subscriber.reject(List.of(held.remove(name)), Reason.REJECTED, null);
            settle();
        }

        void crash() {
            session.disconnected();
            settle();
        }

        /** Acknowledges until nothing more comes. */
        List<String> drain() {
            while (!held.isEmpty()) {
                acknowledge(seen.get(seen.size() - held.size()));
            }
            return seen;
        }
    }
}
