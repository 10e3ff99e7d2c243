package io.waybill.core.message;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * A {@link Body}'s content as protocols other than OpenWire show it: inflated, and with text in standard UTF-8. The
 * engine never uses this.
 *
 * <p>A body keeps text as a four-byte length and {@link ModifiedUtf8}.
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
        return new Payload(text ? ModifiedUtf8.toStandard(bytes) : bytes, from + length == content.length);
    }

    /**
     * All of the content.
     *
     * @throws DataFormatException also if it inflates to more than the limit
     */
    public static ByteBuffer whole(Body body, int maxInflatedBytes) throws DataFormatException {
        // Text and bytes say how long they are, so they need not be inflated to be refused.
        boolean statesLength = body.kind() == Body.Kind.TEXT || body.kind() == Body.Kind.BYTES;
        if (!(body.compressed() && statesLength && statedLength(body) > maxInflatedBytes)) {
            Payload payload = of(body, body.compressed() ? maxInflatedBytes : Integer.MAX_VALUE);
            if (payload.whole) {
                return payload.bytes;
            }
        }
        throw new DataFormatException("it inflates to more than " + maxInflatedBytes + " bytes");
    }

    /** Whether a text message's sender set no text, which is not the same as an empty one. */
    public static boolean isNullText(Body text) {
        byte[] bytes = text.bytes();
        return bytes == null
                || bytes.length == 0
                || (!text.compressed() && bytes.length == LENGTH_BYTES && bytes[0] < 0);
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
        byte[] stored = ModifiedUtf8.fromStandard(utf8, LENGTH_BYTES);
        ByteBuffer.wrap(stored).putInt(stored.length - LENGTH_BYTES);
        return new Body(Body.Kind.TEXT, false, stored);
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
}
