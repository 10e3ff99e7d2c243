package io.waybill.core.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RestartTest {

    private static final Destination QUEUE = Destination.queue("orders");

    private final BrokerState state = new BrokerState(ByteBuffer::allocate);

    /** A checkpoint reads flags in place, so it can show a return whose record a crash then takes. */
    @Test
    void whatIsPreparedOrLentIsOutWhateverTheCheckpointSaw() {
        var queue = new Snapshot.BacklogImage(1, BacklogDefinition.queue(QUEUE), 3, 0, 3, List.of());
        var branch =
                new Branch(9, "branch", null, 0, List.of(new Settlement(Reason.ACKNOWLEDGED, EntryRefs.of(1, 0, 1))));
        var outbound = new Transfer(Transfer.Kind.OUTBOUND, "account", "peer", 1, QUEUE, Entry.UNGROUPED, 1, 1);
        state.restore(new Snapshot.Tables(
                9,
                "id",
                1,
                List.of(queue),
                List.of(),
                List.of(),
                List.of(),
                List.of(new Snapshot.TransactionImage(9, List.of(), branch)),
                List.of(outbound)));
        for (long position = 0; position < 3; position++) {
            state.restore(
                    0,
                    1,
                    position,
                    new Entry(
                            position + 1,
                            0,
                            Entry.UNGROUPED,
                            0,
                            0,
                            1,
                            4,
                            0,
                            Entry.DURABLE | Entry.ON_DISK,
                            Attempts.NONE,
                            0));
        }

        state.apply(new LogRecord(10, 0, LogRecord.BROKER, Reason.REQUESTED, new Change.BrokerStarted("id")));

        Entries entries = state.backlogs().get(1).entries();
        assertThat(Stream.of(0, 1, 2).map(position -> entries.has(position, Entry.OUT)))
                .containsExactly(true, true, false);
    }
}
