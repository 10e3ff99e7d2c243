package io.waybill.store.format;

import io.waybill.core.state.Entry;
import org.jspecify.annotations.Nullable;

/** A frame of entries: whose they are, and then each with its position and times as differences from the one before. */
final class EntryFormat {

    /** How much is gathered before it is written. A whole block's frame is smaller. */
    static final int WRITE_BYTES = 256 << 10;

    private final BinaryWriter out;
    private final boolean withRetryTimes;
    private final int frame;
    private long previousPosition;
    private @Nullable Entry previous;

    /** Begins a frame. Format 1 has the times of retries in the backlog's frame instead. */
    EntryFormat(BinaryWriter out, long transaction, int backlog, boolean withRetryTimes) {
        this.out = out;
        this.withRetryTimes = withRetryTimes;
        this.frame = out.beginFrame(withRetryTimes ? CheckpointWriter.TIMED_ENTRIES : CheckpointWriter.ENTRIES);
        out.number(transaction);
        out.number(backlog);
    }

    void write(long position, Entry entry) {
        out.number(position - previousPosition);
        out.signed(entry.message() - (previous == null ? 0 : previous.message()));
        out.number(entry.note());
        out.fixed(entry.groupKey());
        out.signed(entry.storedAtMs() - (previous == null ? 0 : previous.storedAtMs()));
        out.number(entry.expiresAtMs());
        out.number(entry.size());
        out.number(entry.priority());
        out.signed(entry.correlationKey());
        out.number(entry.flags());
        ValueFormat.write(out, entry.attempts());
        if (withRetryTimes) {
            out.number(entry.notBeforeMs());
        }
        previousPosition = position;
        previous = entry;
    }

    void end(int salt) {
        out.endFrame(frame, salt);
    }

    static void read(BinaryReader in, CheckpointReader.EntryVisitor visitor) {
        boolean withRetryTimes = in.type() == CheckpointWriter.TIMED_ENTRIES;
        long transaction = in.number();
        int backlog = in.integer();
        long position = 0;
        Entry entry = null;
        while (in.hasMore()) {
            position = CheckpointReader.counter(position + in.number());
            entry = new Entry(
                    (entry == null ? 0 : entry.message()) + in.signed(),
                    in.number(),
                    in.fixed(),
                    (entry == null ? 0 : entry.storedAtMs()) + in.signed(),
                    in.number(),
                    in.integer(),
                    in.integer(),
                    (int) in.signed(),
                    in.integer(),
                    ValueFormat.attempts(in),
                    withRetryTimes ? in.number() : 0);
            visitor.visit(transaction, backlog, position, entry);
        }
    }
}
