package io.waybill.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * A {@link Body}'s content as protocols other than OpenWire show it: inflated, and with text in standard UTF-8. The
 * engine never uses this.
 *
 * <p>A body keeps text as a four-byte length and Java's modified UTF-8, which differs from the standard kind in two
 * ways: NUL takes two bytes, and a character beyond 16 bits takes twice three.
 *
 * @param bytes may share the body's array, so nobody writes to it
 * @param whole false if the content goes on beyond these bytes, which may then end within a character
 */
public record Payload(ByteBuffer bytes, boolean whole) {

    private static final int LENGTH_BYTES = Integer.BYTES;
    private static final int INFLATE_STEP_BYTES = 8192;

    /**
     * Reads no more than {@code maxBytes} of the content, however far it would inflate.
     *
     * @throws DataFormatException if it is marked as compressed and does not inflate
     */
    public static Payload of(Body body, int maxBytes) throws DataFormatException {
        byte[] content = body.bytes();
        if (content == null || content.length == 0) {
            return new Payload(ByteBuffer.allocate(0), true);
        }
        boolean text = body.kind() == Body.Kind.TEXT;
        if (body.compressed()) {
            content = inflate(body, content, maxBytes + 1L);
        }
        int from = text ? Math.min(LENGTH_BYTES, content.length) : 0;
        int length = Math.min(maxBytes, content.length - from);
        ByteBuffer bytes = ByteBuffer.wrap(content, from, length).slice();
        return new Payload(text ? standardUtf8(bytes) : bytes, from + length == content.length);
    }

    /**
     * How long compressed text or bytes say that they are. That is what counts, because the stock client compresses its
     * whole buffer, used or not. Bytes have the length before the stream, and text has it inside.
     */
    public static int statedLength(Body compressed) throws DataFormatException {
        byte[] head = compressed.bytes();
        if (head == null || head.length == 0) {
            return 0;
        }
        if (compressed.kind() == Body.Kind.TEXT) {
            head = inflate(head, 0, LENGTH_BYTES);
        }
        if (head.length < LENGTH_BYTES) {
            throw new DataFormatException("it is too short to have a length");
        }
        // The clients write -1 for a text of null.
        return Math.max(0, ByteBuffer.wrap(head).getInt());
    }

    /** A text message's body. The bytes must be valid UTF-8. */
    public static Body textBody(byte[] utf8) {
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

    private static byte[] inflate(Body body, byte[] stored, long enoughBytes) throws DataFormatException {
        boolean text = body.kind() == Body.Kind.TEXT;
        if (!text && body.kind() != Body.Kind.BYTES) {
            return inflate(stored, 0, enoughBytes);
        }
        long wanted = (text ? LENGTH_BYTES : 0) + Math.min(statedLength(body), enoughBytes);
        byte[] inflated = inflate(stored, text ? 0 : LENGTH_BYTES, wanted);
        if (inflated.length < wanted) {
            throw new DataFormatException("it is shorter than it says");
        }
        return inflated;
    }

    private static byte[] inflate(byte[] stored, int start, long enoughBytes) throws DataFormatException {
        Inflater inflater = new Inflater();
        try {
            inflater.setInput(stored, start, stored.length - start);
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            byte[] step = new byte[INFLATE_STEP_BYTES];
            while (!inflater.finished() && out.size() < enoughBytes) {
                int count = inflater.inflate(step, 0, (int) Math.min(step.length, enoughBytes - out.size()));
                if (count == 0 && !inflater.finished()) {
                    throw new DataFormatException("the compressed content ends too early");
                }
                out.write(step, 0, count);
            }
            return out.toByteArray();
        } finally {
            inflater.end();
        }
    }

    private static ByteBuffer standardUtf8(ByteBuffer text) {
        if (!mayDifferFromStandard(text)) {
            return text;
        }
        ByteBuffer out = ByteBuffer.allocate(text.limit());
        int at = 0;
        while (at < text.limit()) {
            char surrogate = surrogateAt(text, at);
            if (surrogate != 0) {
                char next = surrogateAt(text, at + 3);
                boolean paired = Character.isSurrogatePair(surrogate, next);
                int codePoint = paired ? Character.toCodePoint(surrogate, next) : 0xFFFD;
                out.put(Character.toString(codePoint).getBytes(UTF_8));
                at += paired ? 6 : 3;
            } else if (text.get(at) == (byte) 0xC0 && at + 1 < text.limit() && text.get(at + 1) == (byte) 0x80) {
                out.put((byte) 0);
                at += 2;
            } else {
                out.put(text.get(at++));
            }
        }
        return out.flip();
    }

    private static boolean mayDifferFromStandard(ByteBuffer text) {
        for (int i = 0; i < text.limit(); i++) {
            if (text.get(i) == (byte) 0xC0 || text.get(i) == (byte) 0xED) {
                return true;
            }
        }
        return false;
    }

    /** 0 if no surrogate starts there. */
    private static char surrogateAt(ByteBuffer text, int at) {
        if (at + 2 >= text.limit() || text.get(at) != (byte) 0xED || (text.get(at + 1) & 0xE0) != 0xA0) {
            return 0;
        }
        return (char) (0xD000 | ((text.get(at + 1) & 0x3F) << 6) | (text.get(at + 2) & 0x3F));
    }
}
