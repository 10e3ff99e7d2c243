package io.waybill.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import org.junit.jupiter.api.Test;

class RecordRepairTest {
    private static final long[] WANTED = {3, 4, 9};

    @Test
    void theRecordsEndBeforeTheFirstThatTheGiverLacks() {
        assertThat(RecordRepair.decode(piece(), WANTED)).containsExactly(record(3), record(4), record(9));
        assertThat(RecordRepair.decode(
                        RecordRepair.piece(sequence -> sequence == 4 ? null : record(sequence), WANTED, 0), WANTED))
                .containsExactly(record(3));
    }

    @Test
    void aRecordThatIsDamagedOrWasNotAskedForIsNotTaken() {
        byte[] damaged = piece();
        damaged[damaged.length - 1] ^= 1;

        assertThat(RecordRepair.decode(damaged, WANTED)).containsExactly(record(3), record(4));
        assertThat(RecordRepair.decode(piece(), new long[] {3, 5, 9})).containsExactly(record(3));
    }

    private static byte[] piece() {
        return RecordRepair.piece(RecordRepairTest::record, WANTED, 0);
    }

    private static LogRecord record(long sequence) {
        return new LogRecord(sequence, 1, LogRecord.BROKER, Reason.REQUESTED, new Change.BrokerStarted("id"));
    }
}
