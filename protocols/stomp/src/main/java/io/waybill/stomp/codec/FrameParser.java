package io.waybill.stomp.codec;

import static io.waybill.stomp.codec.BadFrameException.brief;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.waybill.core.message.Message;
import io.waybill.stomp.codec.Frame.Verb;
import io.waybill.transport.FrameAccumulator;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds frames in a stream of buffers, which may be cut anywhere. Memory follows the bytes that have come, never a
 * length that was claimed.
 *
 * <p>Netty's STOMP decoder is not used because it does not know the connection's version, and 1.0 has no escapes.
 */
final class FrameParser {

    static final int MAX_LINE_BYTES = 32 << 10;
    static final int MAX_HEADERS = 1000;
    static final int MAX_HEAD_BYTES = 1 << 20;

    /** Until a connection is open nothing needs a body. This much lets a premature SEND get the right error. */
    private static final int MAX_ANONYMOUS_BODY_BYTES = 64 << 10;

    private static final int USUAL_LINE_BYTES = 256;
    private static final int UNTIL_NUL = -1;
    private static final Verb[] VERBS = Verb.values();

    private StompVersion version = StompVersion.V1_0;
    private int maxBodyBytes = MAX_ANONYMOUS_BODY_BYTES;

    private byte[] line = new byte[USUAL_LINE_BYTES];
    private int lineLength;
    private @Nullable Verb verb;
    private boolean linesEndInCrLf;
    private Map<String, String> headers = new LinkedHashMap<>();
    private int headerLines;
    private int headBytes;
    private boolean inBody;
    private int contentLength;
    private int bodyLength;

    /** A body that came in one read. */
    private byte[] wholeBody = Message.NO_BYTES;

    /** One that did not. */
    private @Nullable ByteBuf gathered;

    /** Applies from the next frame on. */
    void connected(StompVersion negotiated, int newMaxBodyBytes) {
        version = negotiated;
        maxBodyBytes = newMaxBodyBytes;
    }

    /** Reads up to the end of a frame, and says whether it got there. After an exception it has lost its place. */
    boolean complete(ByteBuf in) {
        while (!inBody && readLine(in)) {
            endLine();
        }
        return inBody && readBody(in);
    }

    /** The frame that is {@link #complete}. */
    Frame take() {
        byte[] bytes = gathered == null ? wholeBody : ByteBufUtil.getBytes(gathered);
        var frame = new Frame(Objects.requireNonNull(verb), headers, bytes);
        discard();
        return frame;
    }

    /** The receipt that the unfinished frame asks for, if it has got that far. */
    @Nullable
    String receipt() {
        return headers.get("receipt");
    }

    int partialBytes() {
        return headBytes + lineLength + bodyLength;
    }

    /** Forgets the unfinished frame. */
    void discard() {
        if (line.length > USUAL_LINE_BYTES) {
            line = new byte[USUAL_LINE_BYTES];
        }
        lineLength = 0;
        verb = null;
        headers = new LinkedHashMap<>();
        headerLines = 0;
        headBytes = 0;
        inBody = false;
        wholeBody = Message.NO_BYTES;
        bodyLength = 0;
        if (gathered != null) {
            gathered.release();
            gathered = null;
        }
    }

    private boolean readLine(ByteBuf in) {
        if (verb == null && lineLength == 0) {
            skipHeartBeats(in);
        }
        int found = in.bytesBefore((byte) '\n');
        int count = found < 0 ? in.readableBytes() : found;
        if (count > MAX_LINE_BYTES - lineLength) {
            throw new BadFrameException("A line of a frame may have at most " + MAX_LINE_BYTES + " bytes");
        }
        if (count > line.length - lineLength) {
            line = Arrays.copyOf(line, Math.min(MAX_LINE_BYTES, 2 * (lineLength + count)));
        }
        in.readBytes(line, lineLength, count);
        for (int i = lineLength; i < lineLength + count; i++) {
            if (line[i] == 0) {
                throw new BadFrameException(
                        verb == null
                                ? "This is not a STOMP frame: its first line has a NUL in it"
                                : "A NUL came before the blank line that ends the headers");
            }
        }
        lineLength += count;
        if (found >= 0) {
            in.skipBytes(1);
        }
        return found >= 0;
    }

    /** Some clients also put a spare NUL after a frame. */
    private static void skipHeartBeats(ByteBuf in) {
        while (in.isReadable()) {
            byte next = in.getByte(in.readerIndex());
            if (next != '\n' && next != '\r' && next != 0) {
                return;
            }
            in.skipBytes(1);
        }
    }

    private void endLine() {
        int length = lineLength;
        lineLength = 0;
        headBytes += length + 1;
        boolean endsInCr = length > 0 && line[length - 1] == '\r';
        if (verb == null) {
            verb = verb(new String(line, 0, length, UTF_8).trim());
            linesEndInCrLf = endsInCr;
            return;
        }
        // In 1.1 a CR has no escape, so one at the end of a value belongs to it.
        if (endsInCr && (linesEndInCrLf || version != StompVersion.V1_1)) {
            length--;
        }
        if (length == 0) {
            startBody();
        } else {
            addHeader(length);
        }
    }

    private static Verb verb(String word) {
        for (Verb known : VERBS) {
            if (known.name().equals(word)) {
                return known;
            }
        }
        throw new BadFrameException(
                word.endsWith(" HTTP/1.1")
                        ? "This looks like HTTP, and this port speaks STOMP over TCP. WebSocket needs a ws:// listener"
                        : "Unknown STOMP action: " + brief(word));
    }

    private void addHeader(int length) {
        if (++headerLines > MAX_HEADERS || headBytes > MAX_HEAD_BYTES) {
            throw new BadFrameException(
                    "A frame may have at most " + MAX_HEADERS + " headers, of " + MAX_HEAD_BYTES + " bytes in all");
        }
        int colon = 0;
        while (colon < length && line[colon] != ':') {
            colon++;
        }
        if (colon == 0 || colon == length) {
            throw new BadFrameException("A header needs a name and a colon, and this line lacks one: "
                    + brief(new String(line, 0, length, UTF_8)));
        }
        String name = new String(line, 0, colon, UTF_8);
        String value = new String(line, colon + 1, length - colon - 1, UTF_8);
        // CONNECT is never escaped, and STOMP, which only later versions have, always is.
        StompVersion rules = verb == Verb.STOMP ? StompVersion.V1_2 : version;
        if (rules == StompVersion.V1_0) {
            headers.putIfAbsent(name.trim(), value.trim());
        } else {
            headers.putIfAbsent(rules.unescape(name), rules.unescape(value));
        }
    }

    private void startBody() {
        inBody = true;
        contentLength = UNTIL_NUL;
        String claimed = headers.get("content-length");
        if (claimed == null) {
            return;
        }
        long length;
        try {
            length = Long.parseLong(claimed.trim());
        } catch (NumberFormatException e) {
            length = -1;
        }
        if (length < 0) {
            throw new BadFrameException(
                    "The content-length header must be a number of bytes, and is '" + brief(claimed) + "'");
        }
        checkBodySize(length);
        contentLength = (int) length;
    }

    /** Returns whether the frame is complete. */
    private boolean readBody(ByteBuf in) {
        int wanted = contentLength == UNTIL_NUL ? in.bytesBefore((byte) 0) : contentLength - bodyLength;
        boolean last = wanted >= 0 && wanted < in.readableBytes();
        int count = last ? wanted : in.readableBytes();
        long needed = (long) bodyLength + count;
        checkBodySize(needed);
        if (gathered != null || !last) {
            int atMost = contentLength == UNTIL_NUL ? maxBodyBytes : contentLength;
            gathered = FrameAccumulator.append(gathered == null ? in.alloc().buffer(0) : gathered, in, count, atMost);
        } else if (count > 0) {
            wholeBody = new byte[count];
            in.readBytes(wholeBody);
        }
        bodyLength += count;
        if (last && in.readByte() != 0) {
            throw new BadFrameException("The body is longer than the content-length of " + contentLength
                    + ", which must count bytes and not characters");
        }
        return last;
    }

    private void checkBodySize(long bytes) {
        if (bytes > maxBodyBytes) {
            throw new BadFrameException("A frame's body may have at most " + maxBodyBytes + " bytes");
        }
    }
}
