package io.waybill.openwire.codec;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.waybill.core.message.ModifiedUtf8;
import org.jspecify.annotations.Nullable;

/** Reads primitive fields from one frame at a time. Every length is checked against the frame before it is believed. */
final class FieldReader {

    /** Strings up to this size are decoded without a temporary array. */
    static final int SCRATCH_BYTES = 256;

    private final byte[] scratch = new byte[SCRATCH_BYTES];
    private ByteBuf buffer = Unpooled.EMPTY_BUFFER;
    private int position;
    private int end;

    void open(ByteBuf source, int start, int length) {
        buffer = source;
        position = start;
        end = start + length;
    }

    void expectEnd() {
        if (position != end) {
            throw new MalformedFrameException((end - position) + " bytes follow the frame's last field");
        }
    }

    boolean hasMore() {
        return position < end;
    }

    boolean flag() {
        return buffer.getByte(take(1)) != 0;
    }

    int int8() {
        return buffer.getByte(take(1));
    }

    int uint8() {
        return buffer.getUnsignedByte(take(1));
    }

    int uint16() {
        return buffer.getUnsignedShort(take(Short.BYTES));
    }

    int int32() {
        return buffer.getInt(take(Integer.BYTES));
    }

    long int64() {
        return buffer.getLong(take(Long.BYTES));
    }

    void skip(int bytes) {
        position = take(bytes) + bytes;
    }

    /** The type of the nested structure that follows, or {@link StructureType#NULL} if it is absent. */
    int nestedType() {
        if (!flag()) {
            return StructureType.NULL;
        }
        int type = uint8();
        if (type == StructureType.NULL) {
            throw new MalformedFrameException("a nested structure has no type");
        }
        return type;
    }

    /** The number of structures in the array that follows; an absent array has none. */
    int arrayLength() {
        return flag() ? uint16() : 0;
    }

    byte @Nullable [] bytes() {
        if (!flag()) {
            return null;
        }
        int length = int32();
        int start = take(length);
        byte[] bytes = new byte[length];
        buffer.getBytes(start, bytes);
        return bytes;
    }

    void skipBytes() {
        if (flag()) {
            skip(int32());
        }
    }

    @Nullable
    String string() {
        return flag() ? utf() : null;
    }

    void skipString() {
        if (flag()) {
            skip(uint16());
        }
    }

    /** A two-byte length and that much of Java's modified UTF-8. */
    String utf() {
        int length = uint16();
        int start = take(length);
        byte[] bytes = length <= SCRATCH_BYTES ? scratch : new byte[length];
        buffer.getBytes(start, bytes, 0, length);
        String text = ModifiedUtf8.decodeStrictly(bytes, 0, length);
        if (text == null) {
            throw new MalformedFrameException("a string is not valid modified UTF-8");
        }
        return text;
    }

    /** How many bytes the optional string at the current position takes, without reading past it. */
    int peekStringBytes() {
        int start = position;
        skipString();
        int length = position - start;
        position = start;
        return length;
    }

    /** The next bytes, at most {@link #SCRATCH_BYTES}, left unread. The array is good until the next call. */
    byte[] peek(int length) {
        position = take(length);
        buffer.getBytes(position, scratch, 0, length);
        return scratch;
    }

    static <T> T required(@Nullable T value, String what) {
        if (value == null) {
            throw new MalformedFrameException(what + " is missing");
        }
        return value;
    }

    private int take(int bytes) {
        int start = position;
        if (bytes < 0 || bytes > end - start) {
            throw new MalformedFrameException(
                    "a field claims " + bytes + " bytes where the frame has " + (end - start) + " left");
        }
        position = start + bytes;
        return start;
    }
}
