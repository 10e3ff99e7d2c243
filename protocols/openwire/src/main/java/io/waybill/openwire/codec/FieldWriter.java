package io.waybill.openwire.codec;

import io.netty.buffer.ByteBuf;
import io.waybill.core.message.ModifiedUtf8;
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
        if (text.length() <= MAX_STRING_BYTES && ModifiedUtf8.encodedLength(text) == text.length()) {
            out.writeShort(text.length()).writeCharSequence(text, StandardCharsets.US_ASCII);
            return;
        }
        int lengthAt = out.writerIndex();
        out.writeShort(0);
        int length = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int width = ModifiedUtf8.width(c);
            if (length + width > MAX_STRING_BYTES) {
                break;
            }
            length += width;
            int bits = ModifiedUtf8.bits(c);
            switch (width) {
                case 1 -> out.writeByte(bits);
                case 2 -> out.writeShort(bits);
                default -> out.writeMedium(bits);
            }
        }
        out.setShort(lengthAt, length);
    }
}
