package io.waybill.core.engine;

import static io.waybill.core.policy.DestinationPolicy.DEFAULT;
import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Confirm;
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
import io.waybill.core.policy.Retention;
import io.waybill.core.state.BrokerState;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The heap is good for two backlogs, and holds a queue and a durable subscription. */
class TooManyQueuesTest {
    private static final Destination OLD = Destination.queue("old");
    private static final Destination NEW = Destination.queue("new");
    private static final Destination TOPIC = Destination.topic("plain");
    private static final Destination RETAINING = Destination.topic("retaining");
    private static final DestinationPolicy RETAINS = new DestinationPolicy(
            DEFAULT.limits(),
            DEFAULT.dispatch(),
            DEFAULT.failures(),
            DEFAULT.route(),
            new Retention(1, UNLIMITED, UNLIMITED),
            UNLIMITED,
            UNLIMITED);

    private final Silence silence = new Silence();
    private final BrokerState state = new BrokerState(ByteBuffer::allocate);
    private final Engine engine = Engine.start(
            new EngineSettings(
                    "test",
                    "id",
                    destination -> destination.equals(RETAINING) ? RETAINS : DEFAULT,
                    new BrokerLimits(1 << 20, UNLIMITED, 2, UNLIMITED),
                    warning -> {},
                    text -> (message, redeliveries) -> true),
            state,
            (batch, committed) -> committed.run(),
            silence,
            silence);
    private final Session client;
    private long sent;

    TooManyQueuesTest() throws Refusal {
        client = engine.connect(new ClientInfo("c", "c", null, "tcp://client"), silence);
    }

    @BeforeEach
    void fill() throws Refusal {
        client.createDestination(OLD);
        subscribe(TOPIC, "old").close(null);
    }

    @Test
    void noClientCanMakeOneMoreThatWouldLast() {
        assertNoRoom(() -> send(NEW));
        assertNoRoom(() -> send(Destination.queue("old,new")));
        assertNoRoom(() -> send(RETAINING));
        assertNoRoom(() -> client.addProducer("p", NEW));
        assertNoRoom(() -> client.createDestination(NEW));
        assertNoRoom(() -> subscribe(NEW, null));
        assertNoRoom(() -> subscribe(TOPIC, "new"));

        assertThat(state.backlogs().all()).hasSize(2);
        assertThat(state.totals().entries()).isZero();
    }

    @Test
    void whatExistsOrEndsWithItsConnectionStillWorks() throws Refusal {
        Destination replies = new Destination(Destination.Kind.TEMPORARY_QUEUE, "c:1");
        client.createTemporary(replies);
        subscribe(TOPIC, "old");
        subscribe(TOPIC, null);

        for (Destination destination : List.of(OLD, TOPIC, replies)) {
            send(destination);
        }

        assertThat(state.totals().entries()).isEqualTo(4);
    }

    @Test
    void deletingOneMakesRoomForAnother() throws Refusal {
        client.deleteDestination(OLD);

        send(NEW);

        assertThat(state.backlogs().of(NEW)).hasSize(1);
    }

    private static void assertNoRoom(ThrowingCallable request) {
        assertThatThrownBy(request)
                .isInstanceOfSatisfying(
                        Refusal.class, refusal -> assertThat(refusal.kind()).isEqualTo(Refusal.Kind.NO_ROOM))
                .hasMessageContaining("good for 2 queues and subscriptions");
    }

    private Subscriber subscribe(Destination destination, String durableName) throws Refusal {
        return client.subscribe(
                new Subscription("k", destination, durableName, null, 0, 0, false, false, false), silence);
    }

    private void send(Destination destination) throws Refusal {
        Message message = new Message(
                new MessageId("p", ++sent),
                destination,
                true,
                4,
                0,
                0,
                null,
                0,
                null,
                null,
                null,
                null,
                Message.NO_BYTES,
                Message.NO_BYTES,
                Body.NONE);
        List<Refusal> answers = new ArrayList<>();
        client.send(message, null, Confirm.WHEN_SAFE, answers::add);
        engine.turn();
        if (answers.get(0) != null) {
            throw answers.get(0);
        }
    }
}
