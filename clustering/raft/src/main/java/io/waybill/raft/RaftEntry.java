package io.waybill.raft;

import io.waybill.cluster.NodeFailure;
import java.nio.ByteBuffer;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/**
 * One entry of the Raft log. The payloads of an epoch, joined, are its records in the store's frames.
 *
 * @param epoch a random number for one node's time as leader
 * @param number its place in the epoch, from 0
 */
record RaftEntry(Kind kind, long epoch, long number, ByteString payload) {
    static final int MAX_PAYLOAD_BYTES = 1 << 20;

    /** Frames need no salt here, because Ratis says where each entry begins and ends. */
    static final int SALT = 0;

    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = 2 + 2 * Long.BYTES;

    /** About what Ratis adds. */
    private static final int WRAPPING_BYTES = 80;

    enum Kind {
        /** Starts an epoch. What the one before left half written is dropped. */
        BEGIN(1),
        /** Its last record goes on in the next entry. */
        PART(2),
        /** It ends with the end of a record. */
        RECORDS(3);

        private final int code;

        Kind(int code) {
            this.code = code;
        }
    }

    static RaftEntry begin(long epoch) {
        return new RaftEntry(Kind.BEGIN, epoch, 0, ByteString.EMPTY);
    }

    static RaftEntry parse(ByteString bytes) {
        ByteBuffer header = ByteBuffer.wrap(bytes.substring(0, HEADER_BYTES).toByteArray());
        int version = header.get();
        int code = header.get();
        for (Kind kind : Kind.values()) {
            if (version == VERSION && kind.code == code) {
                return new RaftEntry(kind, header.getLong(), header.getLong(), bytes.substring(HEADER_BYTES));
            }
        }
        throw new NodeFailure("the cluster's log has an entry of a later release; upgrade this node");
    }

    ByteString toBytes() {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        header.put(VERSION).put((byte) kind.code).putLong(epoch).putLong(number);
        return UnsafeByteOperations.unsafeWrap(header.array()).concat(payload);
    }

    boolean follows(RaftEntry before) {
        return epoch == before.epoch && number == before.number + 1;
    }

    int logBytes() {
        return payload.size() + WRAPPING_BYTES;
    }
}
