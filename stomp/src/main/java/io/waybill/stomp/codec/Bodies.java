package io.waybill.stomp.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.waybill.core.message.Body;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.InflaterInputStream;

/**
 * Converts between STOMP's bodies and the core's. There, text is a four-byte length and Java's modified UTF-8, which
 * differs from the standard kind in two ways: NUL takes two bytes, and a character beyond 16 bits takes twice three.
 */
final class Bodies {

    private static final int LENGTH_BYTES = Integer.BYTES;

    private Bodies() {}

    static boolean isUtf8(byte[] bytes) {
        return ByteBufUtil.isText(Unpooled.wrappedBuffer(bytes), UTF_8);
    }

    static Body bytes(byte[] bytes) {
        return new Body(Body.Kind.BYTES, false, bytes);
    }

    /** The bytes must be valid UTF-8. */
    static Body text(byte[] utf8) {
        int length = utf8.length;
        for (byte each : utf8) {
            length += each == 0 ? 1 : startsFourBytes(each) ? 2 : 0;
        }
        ByteBuffer out = ByteBuffer.allocate(LENGTH_BYTES + length).putInt(length);
        if (length == utf8.length) {
            out.put(utf8);
        } else {
            putModified(utf8, out);
        }
        return new Body(Body.Kind.TEXT, false, out.array());
    }

    private static void putModified(byte[] utf8, ByteBuffer out) {
        int at = 0;
        while (at < utf8.length) {
            if (startsFourBytes(utf8[at])) {
                for (char surrogate : Character.toChars(new String(utf8, at, 4, UTF_8).codePointAt(0))) {
                    out.put((byte) 0xED).put((byte) (0x80 | ((surrogate >> 6) & 0x3F)));
                    out.put((byte) (0x80 | (surrogate & 0x3F)));
                }
                at += 4;
            } else if (utf8[at] == 0) {
                out.put((byte) 0xC0).put((byte) 0x80);
                at++;
            } else {
                out.put(utf8[at++]);
            }
        }
    }

    private static boolean startsFourBytes(byte first) {
        return (first & 0xF8) == 0xF0;
    }

    /** Whether {@link #forStomp} has to inflate it. */
    static boolean needsInflating(Body body) {
        return body.compressed() && (body.kind() == Body.Kind.TEXT || body.kind() == Body.Kind.BYTES);
    }

    /** Maps, streams and objects have no form in STOMP, and give an empty body. The buffer needs no release. */
    static ByteBuf forStomp(Body body, int maxInflatedBytes) throws IOException {
        byte[] stored = body.bytes();
        if (stored == null || stored.length == 0) {
            return Unpooled.EMPTY_BUFFER;
        }
        return switch (body.kind()) {
            case BYTES -> body.compressed() ? inflateBytes(stored, maxInflatedBytes) : Unpooled.wrappedBuffer(stored);
            case TEXT -> standardUtf8(body.compressed() ? inflateText(stored, maxInflatedBytes) : stored);
            case NONE, MAP, STREAM, OBJECT, BLOB -> Unpooled.EMPTY_BUFFER;
        };
    }

    /** The length before the stream is what counts: the stock client compresses its whole buffer, used or not. */
    private static ByteBuf inflateBytes(byte[] stored, int maxBytes) throws IOException {
        return Unpooled.wrappedBuffer(inflate(stored, LENGTH_BYTES, claimedLength(stored, maxBytes)));
    }

    /** Text has its length inside the stream. */
    private static byte[] inflateText(byte[] stored, int maxBytes) throws IOException {
        return inflate(stored, 0, LENGTH_BYTES + claimedLength(inflate(stored, 0, LENGTH_BYTES), maxBytes));
    }

    /** The clients write -1 for a text of null. */
    private static int claimedLength(byte[] bytes, int maxBytes) throws IOException {
        if (bytes.length < LENGTH_BYTES) {
            throw new IOException("it is too short to have a length");
        }
        int length = ByteBuffer.wrap(bytes).getInt();
        if (length > maxBytes) {
            throw new IOException("it inflates to more than " + maxBytes + " bytes");
        }
        return Math.max(0, length);
    }

    private static byte[] inflate(byte[] stored, int offset, int length) throws IOException {
        try (var in = new InflaterInputStream(new ByteArrayInputStream(stored, offset, stored.length - offset))) {
            byte[] inflated = in.readNBytes(length);
            if (inflated.length < length) {
                throw new IOException("it is shorter than it says");
            }
            return inflated;
        }
    }

    private static ByteBuf standardUtf8(byte[] text) {
        int at = Math.min(LENGTH_BYTES, text.length);
        if (!mayDifferFromStandard(text, at)) {
            return Unpooled.wrappedBuffer(text, at, text.length - at);
        }
        ByteBuf out = Unpooled.wrappedBuffer(new byte[text.length]).clear();
        while (at < text.length) {
            char surrogate = surrogateAt(text, at);
            if (surrogate != 0) {
                char next = surrogateAt(text, at + 3);
                boolean paired = Character.isSurrogatePair(surrogate, next);
                int codePoint = paired ? Character.toCodePoint(surrogate, next) : 0xFFFD;
                out.writeBytes(Character.toString(codePoint).getBytes(UTF_8));
                at += paired ? 6 : 3;
            } else if (text[at] == (byte) 0xC0 && at + 1 < text.length && text[at + 1] == (byte) 0x80) {
                out.writeByte(0);
                at += 2;
            } else {
                out.writeByte(text[at++]);
            }
        }
        return out;
    }

    private static boolean mayDifferFromStandard(byte[] text, int from) {
        for (int i = from; i < text.length; i++) {
            if (text[i] == (byte) 0xC0 || text[i] == (byte) 0xED) {
                return true;
            }
        }
        return false;
    }

    /** 0 if no surrogate starts there. */
    private static char surrogateAt(byte[] text, int at) {
        if (at + 2 >= text.length || text[at] != (byte) 0xED || (text[at + 1] & 0xE0) != 0xA0) {
            return 0;
        }
        return (char) (0xD000 | ((text[at + 1] & 0x3F) << 6) | (text[at + 2] & 0x3F));
    }
}
