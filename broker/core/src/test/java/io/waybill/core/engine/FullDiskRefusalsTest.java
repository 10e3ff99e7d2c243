package io.waybill.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.record.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FullDiskRefusalsTest {

    private final SteppedBroker broker = new SteppedBroker(DestinationPolicy.DEFAULT);
    private final Session client = broker.connect();
    private final List<Refusal> answers = new ArrayList<>();

    FullDiskRefusalsTest() throws Refusal {}

    @Test
    void onlyTheFirstRefusalsAreRecordedEachTimeThatTheDiskFills() {
        broker.roomBytes = 0;
        send(5000);
        long first = recorded();
        assertThat(answers).hasSize(5000).extracting(Refusal::kind).containsOnly(Refusal.Kind.NO_ROOM);
        assertThat(first).isBetween(500L, 700L);

        broker.roomBytes = Long.MAX_VALUE;
        send(1);
        broker.roomBytes = 0;
        send(5000);

        assertThat(recorded()).isEqualTo(2 * first);
    }

    private void send(int count) {
        for (int i = 0; i < count; i++) {
            client.send(broker.message(Destination.queue("work"), Map.of()), null, Confirm.WHEN_SAFE, answers::add);
        }
        broker.step(20);
    }

    private long recorded() {
        return broker.log.values().stream()
                .filter(record -> record.reason() == Reason.OVER_LIMIT)
                .count();
    }
}
