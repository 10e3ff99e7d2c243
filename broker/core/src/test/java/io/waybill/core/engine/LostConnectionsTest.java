package io.waybill.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.record.Change;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A client that comes back has not crashed, but a message can also break each socket that carries it. */
class LostConnectionsTest {

    private static final Destination ORDERS = Destination.queue("orders");

    private final SteppedBroker broker = new SteppedBroker(DestinationPolicy.DEFAULT);

    @BeforeEach
    void sendOne() throws Refusal {
        broker.connect().send(broker.message(ORDERS, Map.of()), null, Confirm.WHEN_SAFE, refusal -> {});
    }

    @Test
    void aLinkThatKeepsBreakingMakesNoDeadLetter() throws Refusal {
        for (int burst = 0; burst < 5; burst++) {
            cut(90, 1);
            cut(1, 10_000);
        }

        assertThat(deadLetters()).isZero();
    }

    @Test
    void aMessageThatBreaksEverySocketAtOnceIsDeadLettered() throws Refusal {
        cut(120, 10);

        assertThat(deadLetters()).isOne();
    }

    private void cut(int times, long afterMs) throws Refusal {
        for (int i = 0; i < times; i++) {
            Session session = broker.engine.connect(new ClientInfo("same", "same", null, "tcp://client"), broker);
            session.expectReconnects();
            session.subscribe(new Subscription("consumer", ORDERS, null, null, 10, 0, false, false, false), broker);
            broker.step(3);
            broker.nowMs += afterMs;
            session.disconnected();
            broker.step(20);
        }
    }

    private long deadLetters() {
        return broker.log.values().stream()
                .filter(record -> record.change() instanceof Change.DeadLettered)
                .count();
    }
}
