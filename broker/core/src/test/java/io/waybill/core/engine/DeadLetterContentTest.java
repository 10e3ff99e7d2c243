package io.waybill.core.engine;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.RoutePolicy;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What every protocol, flow and selector is given of a dead letter. Each test starts with one that expired. */
class DeadLetterContentTest {

    private static final Destination DEAD = Destination.queue("dead");

    private SteppedBroker broker;
    private Message sent;

    @Test
    void aDeadLetterNoLongerExpiresWhenItsSenderSaid() throws Refusal {
        expireOneMessage(UNLIMITED);

        assertThat(take().got).extracting(Message::expiresAtMs).containsExactly(0L);
    }

    @Test
    void aDeadLetterThatIsKeptForATimeSaysUntilWhen() throws Refusal {
        expireOneMessage(60_000);
        LogRecord note = broker.log.values().stream()
                .filter(record -> record.change() instanceof Change.DeadLettered)
                .findFirst()
                .orElseThrow();

        assertThat(take().got).extracting(Message::expiresAtMs).containsExactly(note.timeMs() + 60_000);
    }

    /** Another queue may put its copy of the same message here, and a duplicate filter would let only one through. */
    @Test
    void aDeadLetterHasAnIdOfItsOwnThatReadsAsItsMessages() throws Refusal {
        expireOneMessage(UNLIMITED);

        Message dead = take().got.get(0);

        assertThat(dead.id().sameMessage(sent.id())).isFalse();
        assertThat(dead.id()).hasToString(sent.id().toString());
    }

    private void expireOneMessage(long keptMs) throws Refusal {
        var failures =
                new FailurePolicy(null, UNLIMITED, false, new DeadLetterPolicy(DEAD, false, true, false, keptMs));
        broker = new SteppedBroker(new DestinationPolicy(
                LimitPolicy.DEFAULT,
                DispatchPolicy.DEFAULT,
                failures,
                RoutePolicy.DEFAULT,
                null,
                UNLIMITED,
                UNLIMITED));
        sent = broker.message(Destination.queue("work"), Map.of()).stamped(broker.nowMs, broker.nowMs + 1, null);
        broker.connect().send(sent, null, Confirm.WHEN_SAFE, refusal -> {});
        broker.step(500);
    }

    private SteppedBroker.Taker take() throws Refusal {
        SteppedBroker.Taker taker = broker.consume(DEAD);
        broker.step(5);
        return taker;
    }
}
