package io.waybill.core.engine;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.state.BrokerState;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

/** The heap's share for XA has room for three branches with long names. */
class TooManyBranchesTest {

    private static final String NAME = "x".repeat(4_000);

    private final Silence silence = new Silence();
    private final Engine engine = Engine.start(
            new EngineSettings(
                    "test",
                    "id",
                    destination -> DestinationPolicy.DEFAULT,
                    new BrokerLimits(1 << 20, UNLIMITED, Integer.MAX_VALUE, 512 << 10),
                    warning -> {},
                    text -> (message, redeliveries) -> true),
            new BrokerState(ByteBuffer::allocate),
            (batch, committed) -> committed.run(),
            silence,
            silence);

    @Test
    void preparedBranchesCountAfterTheirConnectionsUntilTheyAreDecided() throws Refusal {
        for (int number = 0; number < 3; number++) {
            Session session = connect("c" + number);
            engine.xa().prepare(session, engine.xa().begin(session, NAME + number), refusal -> {});
            session.close();
        }
        Session late = connect("late");

        assertThatThrownBy(() -> engine.xa().begin(late, NAME)).hasMessageContaining("3 undecided XA branches");

        engine.xa().rollBack(late, engine.xa().find(late, NAME + 0));
        engine.xa().begin(late, NAME);
    }

    private Session connect(String name) throws Refusal {
        return engine.connect(new ClientInfo(name, name, null, "tcp://client"), silence);
    }
}
