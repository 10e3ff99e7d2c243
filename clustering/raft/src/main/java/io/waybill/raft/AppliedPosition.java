package io.waybill.raft;

import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.BinaryWriter;
import org.apache.ratis.server.protocol.TermIndex;

/**
 * An entry of the Raft log up to which the store has every record on disk. To Ratis that is a snapshot. The store may
 * be further on, and the log's records are then passed over.
 *
 * @param sequence the store has at least this record
 */
record AppliedPosition(long term, long index, long sequence) {
    /** Before the first entry. A store that was a single broker's has records even then. */
    static AppliedPosition start(long sequence) {
        return new AppliedPosition(0, -1, sequence);
    }

    static AppliedPosition read(BinaryReader in) {
        return new AppliedPosition(in.number(), in.signed(), in.number());
    }

    void write(BinaryWriter out) {
        out.number(term);
        out.signed(index);
        out.number(sequence);
    }

    boolean isStart() {
        return index < 0;
    }

    TermIndex toRatis() {
        return TermIndex.valueOf(term, index);
    }
}
