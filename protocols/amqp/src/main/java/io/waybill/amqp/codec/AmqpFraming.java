package io.waybill.amqp.codec;

import io.netty.buffer.ByteBuf;
import io.waybill.transport.FrameAccumulator;
import org.jspecify.annotations.Nullable;

/** Cuts a stream into protocol headers and frames. Only one that straddles two reads is copied. Call {@link #discard} after each. */
final class AmqpFraming {

    static final long AMQP_HEADER = 0x414D5150_00010000L;
    static final long SASL_HEADER = 0x414D5150_03010000L;
    static final int AMQP_FRAME = 0;
    static final int SASL_FRAME = 1;

    /** Of a protocol header, and of a frame's fixed part. */
    static final int HEADER_BYTES = 8;

    private final int maxFrameBytes;
    private @Nullable ByteBuf partial;

    AmqpFraming(int maxFrameBytes) {
        this.maxFrameBytes = maxFrameBytes;
    }

    /** Null if the input ends before it does. */
    @Nullable
    ByteBuf nextHeader(ByteBuf input) {
        return take(input, HEADER_BYTES);
    }

    /** Null if the input ends before it does. */
    @Nullable
    ByteBuf nextFrame(ByteBuf input) {
        long size;
        if (partial == null && input.readableBytes() >= Integer.BYTES) {
            size = input.getUnsignedInt(input.readerIndex());
        } else {
            ByteBuf start = gather(input, Integer.BYTES);
            if (start.writerIndex() < Integer.BYTES) {
                return null;
            }
            size = start.getUnsignedInt(0);
        }
        if (size < HEADER_BYTES || size > maxFrameBytes) {
            throw ProtocolError.framing(
                    "A frame claims " + size + " bytes, and may have " + HEADER_BYTES + " to " + maxFrameBytes);
        }
        return take(input, (int) size);
    }

    private @Nullable ByteBuf take(ByteBuf input, int size) {
        ByteBuf from = partial == null && input.readableBytes() >= size ? input : gather(input, size);
        return from.readableBytes() < size ? null : from.readSlice(size);
    }

    private ByteBuf gather(ByteBuf input, int size) {
        ByteBuf before = partial == null ? input.alloc().buffer() : partial;
        int count = Math.max(0, Math.min(size - before.writerIndex(), input.readableBytes()));
        partial = FrameAccumulator.append(before, input, count, size);
        return partial;
    }

    int partialBytes() {
        return partial == null ? 0 : partial.writerIndex();
    }

    void discard() {
        if (partial != null) {
            partial.release();
            partial = null;
        }
    }
}
