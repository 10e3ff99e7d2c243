package io.waybill.transport;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.CompositeByteBuf;

/** Gathers a frame that takes several reads. A large one grows page by page, so that what has come is never copied. */
public final class FrameAccumulator {

    /** Copying this much takes milliseconds, for which an event loop's other connections should not wait. */
    public static final int SLOW_BYTES = 4 << 20;

    private static final int PAGE_BYTES = 256 << 10;

    private FrameAccumulator() {}

    /**
     * Moves bytes from the input to the end of the frame. Memory follows the bytes that have come, never a size that
     * was claimed.
     *
     * @return the buffer that takes the place of {@code frame}
     */
    public static ByteBuf append(ByteBuf frame, ByteBuf input, int count, int maxFrameBytes) {
        ByteBuf grown = frame;
        if (count > frame.writableBytes()) {
            int needed = frame.writerIndex() + count;
            if (frame.writerIndex() >= PAGE_BYTES && !(frame instanceof CompositeByteBuf)) {
                grown = frame.alloc().compositeBuffer(Integer.MAX_VALUE).addComponent(true, frame);
            }
            grown.capacity((int) Math.min(maxFrameBytes, (long) needed + Math.min(needed, PAGE_BYTES)));
        }
        return grown.writeBytes(input, count);
    }
}
