package io.waybill.core.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Java's modified UTF-8, in which OpenWire keeps all text. It differs from the standard kind in two ways: NUL takes two
 * bytes, and a character beyond 16 bits takes three for each of its surrogates. The JDK's codec is private to its
 * streams, and stops at 64 KB.
 */
public final class ModifiedUtf8 {

    private static final int REPLACEMENT = 0xFFFD;

    private ModifiedUtf8() {}

    /** How many bytes a character takes, from 1 to 3. */
    public static int width(char c) {
        return c != 0 && c < 0x80 ? 1 : c < 0x800 ? 2 : 3;
    }

    /** A character's {@link #width} bytes as a big-endian number, so that any buffer can take them without an array. */
    public static int bits(char c) {
        return switch (width(c)) {
            case 1 -> c;
            case 2 -> 0xC080 | ((c >> 6) << 8) | (c & 0x3F);
            default -> 0xE08080 | ((c >> 12) << 16) | (((c >> 6) & 0x3F) << 8) | (c & 0x3F);
        };
    }

    public static int encodedLength(String text) {
        int length = 0;
        for (int i = 0; i < text.length(); i++) {
            length += width(text.charAt(i));
        }
        return length;
    }

    static byte[] encode(String text) {
        int length = encodedLength(text);
        if (length == text.length()) {
            return text.getBytes(ISO_8859_1);
        }
        byte[] bytes = new byte[length];
        int at = 0;
        for (int i = 0; i < text.length(); i++) {
            at = put(text.charAt(i), bytes, at);
        }
        return bytes;
    }

    /** Null unless the bytes are valid modified UTF-8. */
    public static @Nullable String decodeStrictly(byte[] bytes, int from, int length) {
        if (isAscii(bytes, from, length)) {
            return new String(bytes, from, length, ISO_8859_1);
        }
        var text = new StringBuilder(length);
        return decode(bytes, from, from + length, text) ? text.toString() : null;
    }

    /** Reads the standard kind too. A broken sequence becomes U+FFFD. */
    static String decodeLeniently(byte[] bytes, int from, int length) {
        if (isAscii(bytes, from, length)) {
            return new String(bytes, from, length, ISO_8859_1);
        }
        var text = new StringBuilder(length);
        decode(bytes, from, from + length, text);
        return text.toString();
    }

    /** Converts valid standard UTF-8, and leaves {@code headroom} bytes free before the result. */
    static byte[] fromStandard(byte[] utf8, int headroom) {
        int length = utf8.length;
        for (byte each : utf8) {
            length += each == 0 ? 1 : (each & 0xF8) == 0xF0 ? 2 : 0;
        }
        byte[] out = new byte[headroom + length];
        if (length == utf8.length) {
            System.arraycopy(utf8, 0, out, headroom, length);
            return out;
        }
        int at = headroom;
        int next = 0;
        while (next < utf8.length) {
            if ((utf8[next] & 0xF8) == 0xF0) {
                String pair = new String(utf8, next, 4, UTF_8);
                at = put(pair.charAt(1), out, put(pair.charAt(0), out, at));
                next += 4;
            } else if (utf8[next] == 0) {
                at = put('\0', out, at);
                next++;
            } else {
                out[at++] = utf8[next++];
            }
        }
        return out;
    }

    /** Gives the same buffer back if both kinds spell its text alike. A lone surrogate becomes U+FFFD. */
    static ByteBuffer toStandard(ByteBuffer text) {
        if (!differsFromStandard(text.array(), text.arrayOffset(), text.arrayOffset() + text.limit())) {
            return text;
        }
        ByteBuffer out = ByteBuffer.allocate(text.limit());
        int at = 0;
        while (at < text.limit()) {
            char surrogate = surrogateAt(text, at);
            if (surrogate != 0) {
                char next = surrogateAt(text, at + 3);
                boolean paired = Character.isSurrogatePair(surrogate, next);
                int codePoint = paired ? Character.toCodePoint(surrogate, next) : REPLACEMENT;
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

    private static int put(char c, byte[] out, int start) {
        int bits = bits(c);
        int at = start;
        for (int shift = 8 * (width(c) - 1); shift >= 0; shift -= 8) {
            out[at++] = (byte) (bits >> shift);
        }
        return at;
    }

    /** Returns whether every sequence was whole and of the modified kind. */
    private static boolean decode(byte[] bytes, int from, int end, StringBuilder text) {
        boolean valid = true;
        int at = from;
        while (at < end) {
            int lead = bytes[at++] & 0xFF;
            if (lead < 0x80) {
                text.append((char) lead);
                continue;
            }
            int ones = Integer.numberOfLeadingZeros(~lead << 24);
            int codePoint = lead & (0x7F >> ones);
            int missing = ones - 1;
            while (missing > 0 && at < end && (bytes[at] & 0xC0) == 0x80) {
                codePoint = (codePoint << 6) | (bytes[at++] & 0x3F);
                missing--;
            }
            boolean whole = ones >= 2 && ones <= 4 && missing == 0 && Character.isValidCodePoint(codePoint);
            text.appendCodePoint(whole ? codePoint : REPLACEMENT);
            valid &= whole && ones < 4;
        }
        return valid;
    }

    private static boolean isAscii(byte[] bytes, int from, int length) {
        for (int i = from; i < from + length; i++) {
            if (bytes[i] < 0) {
                return false;
            }
        }
        return true;
    }

    /** Whether it has a NUL or a surrogate, which the standard kind spells otherwise. */
    static boolean differsFromStandard(byte[] text, int from, int end) {
        for (int i = from; i < end - 1; i++) {
            if (text[i] == (byte) 0xC0 || (text[i] == (byte) 0xED && (text[i + 1] & 0xE0) == 0xA0)) {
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
