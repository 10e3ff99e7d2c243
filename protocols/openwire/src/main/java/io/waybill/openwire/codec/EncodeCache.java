package io.waybill.openwire.codec;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Remembers the bytes of the last structure of one type, since one dispatch after another names the same. */
final class EncodeCache<T> {

    private static final int MAX_BYTES = 256;

    private final BiConsumer<ByteBuf, T> writer;
    private @Nullable T last;
    private byte[] bytes = {};

    EncodeCache(BiConsumer<ByteBuf, T> writer) {
        this.writer = writer;
    }

    void write(ByteBuf out, T value) {
        if (Objects.equals(last, value)) {
            out.writeBytes(bytes);
            return;
        }
        int start = out.writerIndex();
        writer.accept(out, value);
        int length = out.writerIndex() - start;
        if (length <= MAX_BYTES) {
            last = value;
            bytes = ByteBufUtil.getBytes(out, start, length);
        }
    }
}
