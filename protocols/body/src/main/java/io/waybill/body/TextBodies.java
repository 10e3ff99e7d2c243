package io.waybill.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides whether content from outside becomes a text message or a bytes message. */
public final class TextBodies {

    private static final Pattern TEXT_TYPE =
            Pattern.compile("(?i)(text/[^;]+|[^;]+[/+](json|xml)|application/x-www-form-urlencoded)\\s*(;.*)?");
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset=\"?([^\";\\s]+)\"?");
    private static final int PIECE_CHARS = 4096;

    private TextBodies() {}

    /** The media type decides. Content without one is text if it is UTF-8 with no NUL. */
    public static boolean isText(@Nullable String contentType, byte[] content) {
        if (contentType != null) {
            return isTextType(contentType);
        }
        for (byte each : content) {
            if (each == 0) {
                return false;
            }
        }
        return isUtf8(content);
    }

    public static boolean isTextType(String contentType) {
        return TEXT_TYPE.matcher(contentType).matches();
    }

    /** ASCII takes no allocation. The rest is decoded in pieces, so that a large body is not held twice. */
    public static boolean isUtf8(byte[] content) {
        return isUtf8(content, 0, content.length);
    }

    public static boolean isUtf8(ByteBuffer content) {
        return isUtf8(
                content.array(), content.arrayOffset() + content.position(), content.arrayOffset() + content.limit());
    }

    private static boolean isUtf8(byte[] content, int from, int end) {
        int ascii = from;
        while (ascii < end && content[ascii] >= 0) {
            ascii++;
        }
        if (ascii == end) {
            return true;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer rest = ByteBuffer.wrap(content, ascii, end - ascii);
        CharBuffer piece = CharBuffer.allocate(Math.min(end - from, PIECE_CHARS));
        CoderResult result;
        do {
            result = decoder.decode(rest, piece.clear(), true);
        } while (result.isOverflow() && piece.position() > 0);
        return result.isUnderflow();
    }

    /** The same array if it is UTF-8 already. */
    public static byte[] toUtf8(byte[] content, Charset charset) throws CharacterCodingException {
        return charset.equals(UTF_8) && isUtf8(content)
                ? content
                : charset.newDecoder()
                        .decode(ByteBuffer.wrap(content))
                        .toString()
                        .getBytes(UTF_8);
    }

    /** The name in the type's {@code charset} parameter, if it has one. */
    public static @Nullable String charsetName(@Nullable String contentType) {
        Matcher named = CHARSET.matcher(contentType == null ? "" : contentType);
        return named.find() ? named.group(1) : null;
    }

    public static String withoutCharset(String contentType) {
        return CHARSET.matcher(contentType).replaceAll("");
    }
}
