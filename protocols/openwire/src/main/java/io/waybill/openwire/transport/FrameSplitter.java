package io.waybill.openwire.transport;

import io.netty.buffer.ByteBuf;
import io.waybill.openwire.codec.MalformedFrameException;
import io.waybill.transport.FrameAccumulator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds size-prefixed frames in a stream of buffers. Whole frames are read where they lie, and only one that straddles
 * two reads is copied. Netty's own decoders are not used because they go on reading while a channel is paused.
 */
final class FrameSplitter {

    interface Sink {

        /**
         * Whether a frame of this size is to be read whole.
         *
         * @throws MalformedFrameException if it is not even to be passed over
         */
        boolean accepts(int length);

        /** The start of a frame that was not accepted. The rest of it is passed over. */
        void oversized(ByteBuf buffer, int start, int headLength, int length);

        void frame(ByteBuf buffer, int start, int length);

        /** For a frame that is slow to decode. The sink now owns the buffer. */
        void slowFrame(ByteBuf buffer, int start, int length);
    }

    private static final int PREFIX_BYTES = Integer.BYTES;
    private static final int FIRST_PARTIAL_BYTES = 4096;

    /** Room for the ids and the destination with which a message starts. */
    private static final int OVERSIZED_HEAD_BYTES = 64 << 10;

    private Sink sink;
    private @Nullable ByteBuf partial;
    private int bytesToSkip;

    FrameSplitter(Sink sink) {
        this.sink = sink;
    }

    /** Decodes a slow frame, and frees its buffer whatever comes of that. */
    static <T> T releasing(ByteBuf buffer, Supplier<T> decoding) {
        try {
            return decoding.get();
        } finally {
            buffer.release();
        }
    }

    /** Later frames go there, also those of the input that is being fed. */
    FrameSplitter redirectedTo(Sink successor) {
        sink = successor;
        return this;
    }

    /** Consumes the input, but stops after a slow frame. The caller still owns it. */
    void feed(ByteBuf input) {
        if (bytesToSkip > 0) {
            skip(input);
        }
        while (input.isReadable()) {
            int start = input.readerIndex();
            if (partial == null && input.readableBytes() >= PREFIX_BYTES) {
                int length = input.getInt(start);
                if (sink.accepts(length) && length <= input.readableBytes() - PREFIX_BYTES) {
                    input.skipBytes(PREFIX_BYTES + length);
                    sink.frame(input, start + PREFIX_BYTES, length);
                    continue;
                }
            }
            if (gather(input)) {
                return;
            }
        }
    }

    /** Returns whether that completed a slow frame. */
    private boolean gather(ByteBuf input) {
        ByteBuf frame = fill(input, PREFIX_BYTES);
        if (frame == null) {
            return false;
        }
        int length = frame.getInt(0);
        if (!sink.accepts(length)) {
            gatherHead(input, length);
            return false;
        }
        frame = fill(input, PREFIX_BYTES + length);
        if (frame == null) {
            return false;
        }
        if (length >= FrameAccumulator.SLOW_BYTES) {
            partial = null;
            sink.slowFrame(frame, PREFIX_BYTES, length);
            return true;
        }
        sink.frame(frame, PREFIX_BYTES, length);
        discard();
        return false;
    }

    private void gatherHead(ByteBuf input, int length) {
        int headLength = Math.min(length, OVERSIZED_HEAD_BYTES);
        ByteBuf frame = fill(input, PREFIX_BYTES + headLength);
        if (frame != null) {
            sink.oversized(frame, PREFIX_BYTES, headLength, length);
            discard();
            bytesToSkip = length - headLength;
            skip(input);
        }
    }

    private void skip(ByteBuf input) {
        int count = Math.min(bytesToSkip, input.readableBytes());
        input.skipBytes(count);
        bytesToSkip -= count;
    }

    /** The partial frame, if it now has that many bytes. */
    private @Nullable ByteBuf fill(ByteBuf input, int wanted) {
        if (partial == null) {
            partial = input.alloc().buffer(FIRST_PARTIAL_BYTES);
        }
        int count = Math.min(wanted - partial.writerIndex(), input.readableBytes());
        if (count > 0) {
            partial = FrameAccumulator.append(partial, input, count, wanted);
        }
        return partial.writerIndex() >= wanted ? partial : null;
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
