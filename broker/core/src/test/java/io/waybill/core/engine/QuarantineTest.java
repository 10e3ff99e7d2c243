package io.waybill.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.admin.GroupAction;
import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DestinationPolicy;
import java.util.Map;
import org.junit.jupiter.api.Test;

class QuarantineTest {

    private static final Destination QUEUE = Destination.queue("work");

    private final SteppedBroker broker = new SteppedBroker(DestinationPolicy.DEFAULT);
    private final Session client = broker.connect();

    QuarantineTest() throws Refusal {}

    @Test
    void aSelectorDoesNotPassADamagedMessageOfItsGroupAndGetsItOnceItIsReadable() throws Refusal {
        send(1, "blue");
        broker.damaged.add(send(2, "red"));
        send(3, "red");
        var reader = new SteppedBroker.Taker();

        client.subscribe(new Subscription("reader", QUEUE, null, "red", 10, 0, false, false, false), reader);
        broker.step(100);
        assertThat(reader.got).isEmpty();

        broker.damaged.clear();
        broker.step(6_000);
        assertThat(reader.got).map(message -> message.id().sequence()).containsExactly(2L, 3L);
    }

    @Test
    void aDeadLetterWhoseNoteIsDamagedIsStillDelivered() throws Refusal {
        send(1, "blue");
        broker.engine.operator().act(QUEUE, "g", GroupAction.DEAD_LETTER, null, "test", refusal -> {});
        broker.damaged.add(broker.state.sequence());

        SteppedBroker.Taker reader = broker.consume(DeadLetterPolicy.DEFAULT.queue());
        broker.step(100);

        assertThat(reader.got).map(message -> message.id().toString()).containsExactly("producer:1");
    }

    /** Returns its record. */
    private long send(int number, String color) {
        var message = new Message(
                new MessageId("producer", number),
                QUEUE,
                true,
                4,
                0,
                0,
                "g",
                0,
                null,
                null,
                null,
                null,
                PropertyMap.encode(Map.of("color", color)),
                Message.NO_BYTES,
                Body.NONE);
        client.send(message, null, Confirm.WHEN_SAFE, refusal -> {});
        return broker.state.sequence();
    }
}
