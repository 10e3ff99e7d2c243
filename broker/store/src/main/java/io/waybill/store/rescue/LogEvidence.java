package io.waybill.store.rescue;

import io.waybill.core.message.MessageId;
import io.waybill.core.record.BacklogDefinition;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What another source, such as the trace, knows of the log. It has no bodies, but it can name what the store has lost.
 */
public interface LogEvidence {

    /** {@code backlogs} are where it lay when it was last heard of, or null if that is not known. */
    record Send(long sequence, MessageId id, @Nullable List<Integer> backlogs) {}

    /** What a record did, as far as that matters once it is lost. */
    enum RecordKind {
        SEND,
        /** It committed or prepared a transaction. */
        COMMIT,
        OTHER
    }

    /** What these records did, where it knows. */
    Map<Long, RecordKind> recordKinds(LongPredicate sequences) throws IOException;

    /** Holds for the transactions that it has seen commit. */
    LongPredicate committed() throws IOException;

    /** What the backlogs that it has heard of were, by id. */
    Map<Integer, BacklogDefinition> backlogs();

    /** The sequence after the last record that it has seen committed. */
    long until();

    /** Shows the durable messages that these records stored. */
    void sends(LongPredicate sequences, Consumer<Send> visitor) throws IOException;
}
