package io.waybill.openwire.transport;

import io.netty.buffer.ByteBuf;
import io.waybill.openwire.codec.MalformedFrameException;
import org.jspecify.annotations.Nullable;

/**
 * Finds size-prefixed frames in a stream of buffers. Whole frames are read where they lie, and only one that straddles
 * two reads is copied. Netty's own decoders are not used because they go on reading while a channel is paused.
 */
final class Framer {

    interface Sink {

        /** Throws {@link MalformedFrameException} if a frame of this size is not acceptable now. */
        void checkSize(int length);

        void frame(ByteBuf buffer, int start, int length);
    }

    private static final int PREFIX_BYTES = Integer.BYTES;
    private static final int FIRST_PARTIAL_BYTES = 4096;

    private final Sink sink;
    private @Nullable ByteBuf partial;

    Framer(Sink sink) {
        this.sink = sink;
    }

    /** Consumes all of the input. The caller still owns it. */
    void feed(ByteBuf input) {
        while (input.isReadable()) {
            int start = input.readerIndex();
            if (partial == null && input.readableBytes() >= PREFIX_BYTES) {
                int length = checkedLength(input, start);
                if (length <= input.readableBytes() - PREFIX_BYTES) {
                    input.skipBytes(PREFIX_BYTES + length);
                    sink.frame(input, start + PREFIX_BYTES, length);
                    continue;
                }
            }
            gather(input);
        }
    }

    private void gather(ByteBuf input) {
        if (partial == null) {
            partial = input.alloc().buffer(FIRST_PARTIAL_BYTES);
        }
        ByteBuf frame = partial;
        if (fill(frame, input, PREFIX_BYTES)) {
            int length = checkedLength(frame, 0);
            if (fill(frame, input, PREFIX_BYTES + length)) {
                sink.frame(frame, PREFIX_BYTES, length);
                discard();
            }
        }
    }

    /** Memory follows the bytes that have come, never the size that was claimed. */
    private static boolean fill(ByteBuf frame, ByteBuf input, int wanted) {
        int count = Math.min(wanted - frame.writerIndex(), input.readableBytes());
        if (count > frame.writableBytes()) {
            frame.capacity((int) Math.min(wanted, 2L * (frame.writerIndex() + count)));
        }
        if (count > 0) {
            frame.writeBytes(input, count);
        }
        return frame.writerIndex() >= wanted;
    }

    private int checkedLength(ByteBuf buffer, int at) {
        int length = buffer.getInt(at);
        sink.checkSize(length);
        return length;
    }

    /** How much of an unfinished frame has arrived. */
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
