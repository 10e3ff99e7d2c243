package io.waybill.core.engine;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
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

/** The queue has room for one message, and the heap for two more that wait. */
class LargeBlockedSendsTest {

    private static final int MB = 1 << 20;

    private final Silence silence = new Silence();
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
                    new BrokerLimits(MB, UNLIMITED, Integer.MAX_VALUE, 16 * MB),
                    warning -> {},
                    text -> (message, redeliveries) -> true),
            new BrokerState(ByteBuffer::allocate),
            (batch, committed) -> committed.run(),
            silence,
            silence);
    private final List<String> answers = new ArrayList<>();

    @Test
    void aSenderThatWaitsIsRefusedOnceTheHeapHoldsEnoughOthers() throws Refusal {
        sendFromFourClients(Confirm.WHEN_SAFE);

        assertThat(answers).containsExactly("1 accepted", "4 NO_ROOM");
        assertThat(engine.inspector().queue(Destination.queue("full")).depth()).isOne();
    }

    @Test
    void aSenderThatHasMovedOnIsLetInOverTheLimit() throws Refusal {
        sendFromFourClients(Confirm.WHEN_ACCEPTED);

        assertThat(answers).containsExactly("1 accepted", "4 accepted");
        assertThat(engine.inspector().queue(Destination.queue("full")).depth()).isEqualTo(2);
    }

    private void sendFromFourClients(Confirm confirm) throws Refusal {
        for (String name : List.of("1", "2", "3", "4")) {
            Body body = new Body(Body.Kind.BYTES, false, new byte[MB]);
            Message message = new Message(
                    new MessageId(name, 1),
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
                    body);
            engine.connect(new ClientInfo(name, name, null, "tcp://client"), silence)
                    .send(
                            message,
                            null,
                            confirm,
                            refusal -> answers.add(name + " " + (refusal == null ? "accepted" : refusal.kind())));
            engine.turn();
        }
    }
}
