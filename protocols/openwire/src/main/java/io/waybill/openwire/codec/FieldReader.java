package io.waybill.openwire.codec;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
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
        for (int i = 0; i < length; i++) {
            if (bytes[i] < 0) {
                return decodeBeyondAscii(bytes, length);
            }
        }
        return new String(bytes, 0, length, StandardCharsets.ISO_8859_1);
    }

    private static String decodeBeyondAscii(byte[] bytes, int length) {
        char[] chars = new char[length];
        int count = 0;
        int at = 0;
        while (at < length) {
            int lead = bytes[at++];
            int following = lead >= 0 ? 0 : (lead & 0xE0) == 0xC0 ? 1 : (lead & 0xF0) == 0xE0 ? 2 : -1;
            int value = following == 0 ? lead : lead & (following == 1 ? 0x1F : 0x0F);
            while (following > 0 && at < length && (bytes[at] & 0xC0) == 0x80) {
                value = (value << 6) | (bytes[at++] & 0x3F);
                following--;
            }
            if (following != 0) {
                throw new MalformedFrameException("a string is not valid modified UTF-8");
            }
            chars[count++] = (char) value;
        }
        return new String(chars, 0, count);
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
