package io.waybill.raft;

import io.waybill.core.record.LogRecord;
import io.waybill.store.RecordSource;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.Frames;
import io.waybill.store.format.SegmentFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches the records that are damaged in this node's store from the other nodes, whose stores have the same log. */
final class RecordRepair implements RecordSource {
    /** An answer of this size goes on in the next. */
    static final int PIECE_BYTES = 8 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(RecordRepair.class);

    /** For all of one node's answers. The store makes no checkpoint meanwhile. */
    private static final long TIMEOUT_MS = 20_000;

    /** Gives null for a record that it does not have intact. */
    interface Records {
        @Nullable
        LogRecord read(long sequence);
    }

    private final PeerClient peers;
    private final Supplier<ClusterView> views;

    RecordRepair(PeerClient peers, Supplier<ClusterView> views) {
        this.peers = peers;
        this.views = views;
    }

    /** The giver's part. The frames end before the first record that it lacks, or once they fill half a piece. */
    static byte[] piece(Records records, long[] sequences, int offset) {
        BinaryWriter out = new BinaryWriter();
        for (int i = 0; i < sequences.length && out.size() < PIECE_BYTES / 2; i++) {
            LogRecord record = records.read(sequences[i]);
            if (record == null) {
                break;
            }
            SegmentFormat.write(out, record, RaftEntry.SALT);
        }
        int from = Math.min(offset, out.size());
        return out.toBytes(from, from + Math.min(PIECE_BYTES, out.size() - from));
    }

    /** The records in those frames, for as long as they are intact and are the ones that were asked for. */
    static List<LogRecord> decode(byte[] frames, long[] sequences) {
        List<LogRecord> records = new ArrayList<>();
        int at = 0;
        for (long sequence : sequences) {
            BinaryReader frame = Frames.at(frames, at, frames.length);
            if (frame == null || !Frames.isIntact(frame, RaftEntry.SALT) || SegmentFormat.sequence(frame) != sequence) {
                break;
            }
            records.add(SegmentFormat.read(frame));
            at += Frames.size(frame);
        }
        return records;
    }

    @Override
    public List<LogRecord> fetch(long[] sequences) {
        ClusterView view = views.get();
        for (NodeStatus node : view.sameCluster()) {
            if (node.equals(view.own) || !node.hasStore() || node.newestFormat() == FileHeader.FIRST_VERSION) {
                continue;
            }
            try {
                List<LogRecord> records = decode(download(view.own, node, sequences), sequences);
                if (!records.isEmpty()) {
                    LOG.info(
                            "Node {} gave {} of the damaged records, from record {} on",
                            node.node(),
                            records.size(),
                            sequences[0]);
                    return records;
                }
            } catch (CompletionException e) {
                LOG.warn("Cannot get record {} from node {}: {}", sequences[0], node.node(), PeerClient.words(e));
            }
        }
        return List.of();
    }

    private byte[] download(NodeStatus own, NodeStatus node, long[] sequences) {
        long startNs = System.nanoTime();
        ByteString frames = ByteString.EMPTY;
        byte[] piece;
        do {
            int offset = frames.size();
            byte[] request = PeerRpc.encode(out -> {
                out.numbers(sequences);
                out.number(offset);
                own.write(out);
            });
            long leftMs = TIMEOUT_MS - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNs);
            piece = peers.call(node.address(), PeerRpc.READ_RECORDS, request, leftMs)
                    .join();
            frames = frames.concat(UnsafeByteOperations.unsafeWrap(piece));
        } while (piece.length == PIECE_BYTES);
        return frames.toByteArray();
    }
}
