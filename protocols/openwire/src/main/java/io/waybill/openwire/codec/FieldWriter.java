package io.waybill.openwire.codec;

import io.netty.buffer.ByteBuf;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Writes the primitive fields that a buffer has no method for. */
final class FieldWriter {

    private static final int MAX_STRING_BYTES = 0xFFFF;

    private FieldWriter() {}

    /** Starts a nested structure that is present. */
    static ByteBuf nested(ByteBuf out, int type) {
        return out.writeShort(0x100 | type);
    }

    static void absent(ByteBuf out) {
        out.writeByte(0);
    }

    static void bytes(ByteBuf out, byte @Nullable [] bytes) {
        out.writeBoolean(bytes != null);
        if (bytes != null) {
            out.writeInt(bytes.length).writeBytes(bytes);
        }
    }

    static void string(ByteBuf out, @Nullable String text) {
        out.writeBoolean(text != null);
        if (text != null) {
            utf(out, text);
        }
    }

    /**
     * A two-byte length and Java's modified UTF-8. A header that came by another protocol may not fit, and is then cut:
     * failing instead would break every consumer that the message is offered to.
     */
    static void utf(ByteBuf out, String text) {
        if (text.length() <= MAX_STRING_BYTES && isAscii(text)) {
            out.writeShort(text.length()).writeCharSequence(text, StandardCharsets.US_ASCII);
            return;
        }
        int lengthAt = out.writerIndex();
        out.writeShort(0);
        int length = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int width = c != 0 && c < 0x80 ? 1 : c < 0x800 ? 2 : 3;
            if (length + width > MAX_STRING_BYTES) {
                break;
            }
            length += width;
            switch (width) {
                case 1 -> out.writeByte(c);
                case 2 -> out.writeByte(0xC0 | (c >> 6)).writeByte(0x80 | (c & 0x3F));
                default ->
                    out.writeByte(0xE0 | (c >> 12))
                            .writeByte(0x80 | ((c >> 6) & 0x3F))
                            .writeByte(0x80 | (c & 0x3F));
            }
        }
        out.setShort(lengthAt, length);
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == 0 || c >= 0x80) {
                return false;
            }
        }
        return true;
    }
}
