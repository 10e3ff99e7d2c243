package io.waybill.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.api.AdvisoryFormat;
import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.InvalidCall;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.SessionListener;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.TaskOwner;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.policy.DestinationPolicy;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A protocol with faults, on the real engine. Each of its requests and frames is one letter. */
@Timeout(60)
class ConnectionOwnerTest {

    private static final Destination ORDERS = Destination.queue("orders");
    private static final int END = -1;

    private final AtomicLong ids = new AtomicLong();
    private final MemoryBroker broker = new MemoryBroker(
            destination -> DestinationPolicy.DEFAULT,
            text -> (message, redeliveries) -> true,
            AdvisoryFormat.NONE,
            (engine, engineThread) -> new ChannelInitializer<>() {
                @Override
                protected void initChannel(Channel channel) {
                    channel.pipeline().addLast(new LetterSocket(channel, engine, engineThread));
                }
            });

    @ParameterizedTest
    @CsvSource({
        "a request, xa",
        "a delivery, ds",
        "a reply, r",
        "a flush, fs",
        "a timer, t",
        "the news of a write, w",
        "the end of the connection too, ex",
        "a call that the engine refuses as invalid, i"
    })
    void anExceptionEndsOnlyItsConnectionAndWhatThatHeldComesAgain(String where, String requests) throws IOException {
        try (broker;
                Socket faulty = connect();
                Socket healthy = connect()) {
            write(faulty, "cs");
            assertThat(faulty.getInputStream().read()).isEqualTo('m');
            write(healthy, "c");

            write(faulty, requests);

            assertThat(faulty.getInputStream().read()).as(where).isEqualTo(END);
            assertThat(healthy.getInputStream().read()).isEqualTo('M');
            assertThat(broker.takeContained()).hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource({"directly, n", "wrapped by the protocol, N", "from within a reply, R"})
    void anExceptionThatHasInterruptedTheEngineStopsTheBroker(String how, String requests) throws IOException {
        try (Socket faulty = connect();
                Socket healthy = connect()) {
            write(healthy, "cs");
            assertThat(healthy.getInputStream().read()).isEqualTo('m');

            write(faulty, "c" + requests);

            assertThat(healthy.getInputStream().read()).as(how).isEqualTo(END);
        }
        assertThatThrownBy(broker::close).hasRootCauseInstanceOf(NullPointerException.class);
    }

    @Test
    void anErrorOrAnExceptionWithoutItsStackIsNeverContained() {
        broker.close();
        List<RuntimeException> contained = new ArrayList<>();
        TaskOwner owner = contained::add;

        assertThatThrownBy(() -> owner.run(() -> {
                    throw new OutOfMemoryError();
                }))
                .isInstanceOf(OutOfMemoryError.class);
        assertThatThrownBy(() -> owner.run(() -> {
                    var optimised = new NullPointerException();
                    optimised.setStackTrace(new StackTraceElement[0]);
                    throw optimised;
                }))
                .isInstanceOf(NullPointerException.class);
        assertThat(contained).isEmpty();
    }

    private Socket connect() throws IOException {
        Socket socket =
                new Socket(broker.address().getAddress(), broker.address().getPort());
        socket.setSoTimeout(30_000);
        return socket;
    }

    private static void write(Socket socket, String requests) throws IOException {
        socket.getOutputStream().write(requests.getBytes(StandardCharsets.US_ASCII));
    }

    private static void fault() {
        throw new IllegalStateException("a planted fault");
    }

    private final class LetterSocket extends LetterEndpoint {
        private final LetterSession session;

        LetterSocket(Channel channel, Engine engine, Executor engineThread) {
            super(channel, engineThread);
            session = new LetterSession(engine, new EngineEndpoint<>(this));
        }

        @Override
        protected SocketListener<Character> listener() {
            return session;
        }
    }

    private final class LetterSession implements SocketListener<Character>, SessionListener, DeliveryListener {
        private final Engine engine;
        private final EngineEndpoint<Character> wire;
        private final String id = "client-" + ids.incrementAndGet();
        private final Set<Character> armed = new HashSet<>();
        private Session session;
        private Subscriber subscriber;

        LetterSession(Engine engine, EngineEndpoint<Character> wire) {
            this.engine = engine;
            this.wire = wire;
        }

        @Override
        public void received(List<Character> requests) {
            for (char request : requests) {
                switch (request) {
                    case 'c' -> consume();
                    case 's' -> send(message());
                    case 'a' -> subscriber.acknowledge(subscriber.held(), null);
                    case 'x' -> fault();
                    case 'r' -> session.answer(refusal -> fault());
                    case 't' -> session.after(1, ConnectionOwnerTest::fault);
                    case 'w' -> wire.flush(ConnectionOwnerTest::fault);
                    case 'i' -> throw new InvalidCall("a wrong argument");
                    case 'n' -> send(null);
                    case 'N' -> sendNothingAndWrap();
                    case 'R' -> session.answer(refusal -> send(null));
                    default -> armed.add(request);
                }
            }
        }

        /** The first consumer gets every message while it lasts. */
        private void consume() {
            try {
                session = wire.own(engine.connect(new ClientInfo(id, id, null, wire.remoteAddress()), this));
                subscriber =
                        session.subscribe(new Subscription(id, ORDERS, null, null, 10, 0, true, false, false), this);
            } catch (Refusal refusal) {
                throw new AssertionError(refusal);
            }
        }

        private Message message() {
            return new Message(
                    new MessageId(id, ids.incrementAndGet()),
                    ORDERS,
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
        }

        private void send(Message message) {
            session.send(message, null, Confirm.ONLY_IF_REFUSED, refusal -> {});
        }

        private void sendNothingAndWrap() {
            try {
                send(null);
            } catch (NullPointerException e) {
                throw new IllegalStateException(e);
            }
        }

        private void faultIfArmed(char letter) {
            if (armed.contains(letter)) {
                fault();
            }
        }

        @Override
        public void disconnected() {
            faultIfArmed('e');
            if (session != null) {
                session.disconnected();
            }
        }

        @Override
        public void deliver(Delivery delivery, Message message) {
            faultIfArmed('d');
            wire.send(delivery.redeliveries() == 0 ? 'm' : 'M');
        }

        @Override
        public void nothingPulled() {}

        @Override
        public void flush(long messageBytes) {
            faultIfArmed('f');
            wire.flush(null);
        }

        @Override
        public void reading(boolean on) {}

        @Override
        public void disconnect(String reason) {
            wire.close();
        }
    }
}
