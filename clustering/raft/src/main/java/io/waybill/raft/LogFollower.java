package io.waybill.raft;

import io.waybill.cluster.NodeFailure;
import io.waybill.cluster.Replica;
import io.waybill.core.record.LogRecord;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.Frames;
import io.waybill.store.format.SegmentFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;

/** Feeds a replica the committed entries of the Raft log. Only the node's thread calls it. */
final class LogFollower {
    private static final long MAX_UNSTORED_BYTES = 8 << 20;

    private final Replica replica;
    private final AppliedIndex appliedIndex;
    private final AtomicLong unstoredBytes = new AtomicLong();
    private final List<ByteString> parts = new ArrayList<>();
    private long nextIndex;
    private long sequence;
    private long partBytes;

    LogFollower(Replica replica, AppliedIndex appliedIndex) {
        this.replica = replica;
        this.appliedIndex = appliedIndex;
        this.nextIndex = appliedIndex.stored().index() + 1;
        this.sequence = replica.recoveredSequence();
    }

    boolean hasPassed(long index) {
        return nextIndex > index;
    }

    /** Does a bounded amount, as one batch for the store. */
    void follow(Consensus consensus) throws IOException {
        List<LogRecord> records = new ArrayList<>();
        AppliedPosition reached = null;
        long bytes = 0;
        for (long committed = consensus.committedIndex();
                nextIndex <= committed && bytes + unstoredBytes.get() < MAX_UNSTORED_BYTES;
                nextIndex++) {
            LogEntryProto logged = consensus.entry(nextIndex);
            if (logged.hasStateMachineLogEntry()) {
                RaftEntry entry =
                        RaftEntry.parse(logged.getStateMachineLogEntry().getLogData());
                partBytes += entry.logBytes();
                if (entry.kind() == RaftEntry.Kind.PART) {
                    parts.add(entry.payload());
                    continue;
                }
                if (entry.kind() == RaftEntry.Kind.RECORDS) {
                    parts.add(entry.payload());
                    decode(ByteString.copyFrom(parts).toByteArray(), records);
                }
                parts.clear();
                bytes += partBytes;
                partBytes = 0;
                reached = new AppliedPosition(logged.getTerm(), logged.getIndex(), sequence);
            }
        }
        if (reached != null) {
            pass(records, reached, bytes);
        }
    }

    private void pass(List<LogRecord> records, AppliedPosition position, long bytes) {
        unstoredBytes.addAndGet(bytes);
        replica.follow(records, () -> {
            appliedIndex.note(position, bytes);
            unstoredBytes.addAndGet(-bytes);
        });
    }

    private void decode(byte[] bytes, List<LogRecord> into) {
        for (int at = 0; at < bytes.length; ) {
            BinaryReader frame = Frames.at(bytes, at, bytes.length);
            if (frame == null || !Frames.isIntact(frame, RaftEntry.SALT)) {
                throw new NodeFailure(
                        "entry " + nextIndex + " of the cluster's log is damaged. " + NodeFolder.START_AFRESH);
            }
            if (SegmentFormat.sequence(frame) > sequence) {
                LogRecord record = SegmentFormat.read(frame);
                into.add(record);
                sequence = record.sequence();
            }
            at += Frames.size(frame);
        }
    }
}
