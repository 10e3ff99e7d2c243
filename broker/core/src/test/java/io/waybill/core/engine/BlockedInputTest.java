package io.waybill.core.engine;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.Overflow;
import io.waybill.core.policy.RoutePolicy;
import io.waybill.core.state.BrokerState;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A queue has room for one message, and producers that wait for no answers send to it whenever they are read. */
class BlockedInputTest {

    private static final int MB = 1 << 20;
    private static final byte[] BODY = new byte[64 << 10];

    private long nowMs;
    private long diskRoomBytes = Long.MAX_VALUE;
    private final Silence surroundings = new Silence() {
        @Override
        public long elapsedMs() {
            return nowMs;
        }

        @Override
        public long roomBytes() {
            return diskRoomBytes;
        }
    };
    private final DestinationPolicy small = new DestinationPolicy(
            new LimitPolicy(UNLIMITED, 1, Overflow.BLOCK, UNLIMITED),
            DispatchPolicy.DEFAULT,
            FailurePolicy.DEFAULT,
            RoutePolicy.DEFAULT,
            null,
            UNLIMITED,
            UNLIMITED);
    private final Engine engine = Engine.start(
            new EngineSettings(
                    "test",
                    "id",
                    destination -> small,
                    new BrokerLimits(MB, UNLIMITED, Integer.MAX_VALUE, 128 * MB),
                    warning -> {},
                    text -> (message, redeliveries) -> true),
            new BrokerState(ByteBuffer::allocate),
            (batch, committed) -> committed.run(),
            surroundings,
            surroundings);
    private final List<Producer> producers = new ArrayList<>();

    @Test
    void theLimitHoldsAtFirstAndIsThenPassedEverMoreSlowly() throws Refusal {
        Producer producer = new Producer();

        runUntil(4);
        assertThat(engine.inspector().queue(Destination.queue("full")).depth()).isOne();
        assertThat(producer.bufferIsSmall).isFalse();

        runUntil(105);
        assertThat(queuedMb()).isBetween(9L, 11L);
        assertThat(producer.bufferIsSmall).isTrue();

        runUntil(405);
        assertThat(queuedMb()).isBetween(19L, 21L);
    }

    @Test
    void manyProducersShareTheHeapAndTheAllowance() throws Refusal {
        for (int number = 0; number < 100; number++) {
            new Producer();
        }

        runUntil(400);

        assertThat(queuedMb()).isBetween(150L, 170L);
        long sentMb = producers.stream().mapToLong(each -> each.sent).sum() * BODY.length / MB;
        assertThat(sentMb - queuedMb()).isLessThanOrEqualTo(16);
    }

    @Test
    void aDiskThatIsNearlyFullIsNotFilled() throws Refusal {
        diskRoomBytes = 10 * MB;
        new Producer();

        runUntil(100);

        assertThat(engine.inspector().queue(Destination.queue("full")).depth()).isOne();
    }

    @Test
    void theBufferGetsItsSizeBackWhenTheConnectionEnds() throws Refusal {
        Producer producer = new Producer();
        runUntil(10);

        producer.session.close();

        assertThat(producer.bufferIsSmall).isFalse();
        assertThat(engine.inspector().queue(Destination.queue("full")).depth()).isEqualTo(producer.sent);
    }

    private void runUntil(int seconds) {
        for (; nowMs < seconds * 1_000L; nowMs += 50) {
            producers.forEach(Producer::sendIfRead);
            engine.turn();
        }
    }

    private long queuedMb() {
        return engine.inspector().queue(Destination.queue("full")).depth() * BODY.length / MB;
    }

    private final class Producer extends Silence {
        final String name = "p" + producers.size();
        final Session session = engine.connect(new ClientInfo(name, name, null, "tcp://client"), this);
        boolean reading = true;
        boolean bufferIsSmall;
        long sent;

        Producer() throws Refusal {
            producers.add(this);
        }

        void sendIfRead() {
            if (reading) {
                Message message = new Message(
                        new MessageId(name, ++sent),
                        Destination.queue("full"),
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
                        new Body(Body.Kind.BYTES, false, BODY));
                session.send(
                        message,
                        null,
                        Confirm.ONLY_IF_REFUSED,
                        refusal -> assertThat(refusal).isNull());
            }
        }

        @Override
        public void reading(boolean on) {
            reading = on;
        }

        @Override
        public int shrinkReceiveBuffer() {
            bufferIsSmall = true;
            return 0;
        }

        @Override
        public void restoreReceiveBuffer() {
            bufferIsSmall = false;
        }
    }
}
