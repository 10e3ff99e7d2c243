package io.waybill.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.state.BrokerState;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A request that is repeated on a new connection changes nothing, and still must wait for what the first one wrote. */
class ReconnectBeforeTheSyncTest {

    private static final Message ORDER = new Message(
            new MessageId("producer", 1),
            Destination.queue("orders"),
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

    @FunctionalInterface
    private interface Request {
        void make(Session client, Reply reply) throws Refusal;
    }

    private final Silence silence = new Silence();
    private final List<Runnable> unsynced = new ArrayList<>();
    private final Engine engine = Engine.start(
            new EngineSettings(
                    "test",
                    "id",
                    destination -> DestinationPolicy.DEFAULT,
                    new BrokerLimits(1 << 20, DestinationPolicy.UNLIMITED),
                    warning -> {},
                    text -> (message, redeliveries) -> true),
            new BrokerState(ByteBuffer::allocate),
            (batch, committed) -> unsynced.add(committed),
            silence,
            silence);

    @Test
    void aResendIsConfirmedOnlyOnceTheFirstSendIsSynced() throws Refusal {
        assertRepeatWaits((client, reply) -> client.send(ORDER, null, Confirm.WHEN_SAFE, reply));
    }

    @Test
    void aReplayedTransactionIsConfirmedOnlyOnceTheFirstCommitIsSynced() throws Refusal {
        assertRepeatWaits((client, reply) -> {
            Transaction transaction = client.begin();
            client.send(ORDER, transaction, Confirm.ONLY_IF_REFUSED, reply);
            transaction.commit(reply);
        });
    }

    @Test
    void aDurableSubscribeIsConfirmedOnlyOnceTheSubscriptionIsSynced() throws Refusal {
        assertRepeatWaits((client, reply) -> {
            client.subscribe(
                    new Subscription("c", Destination.topic("news"), "all", null, 1, 0, false, false, false), silence);
            client.answer(reply);
        });
    }

    private void assertRepeatWaits(Request request) throws Refusal {
        ClientInfo info = new ClientInfo("connection", "client", null, "tcp://client");
        Session first = engine.connect(info, silence);
        request.make(first, refusal -> {});
        engine.turn();
        first.disconnected();

        List<Refusal> answers = new ArrayList<>();
        request.make(engine.connect(info, silence), answers::add);
        engine.turn();
        assertThat(answers).as("answers before the sync").isEmpty();

        unsynced.forEach(Runnable::run);
        engine.turn();
        assertThat(answers).singleElement().as("the refusal").isNull();
    }
}
