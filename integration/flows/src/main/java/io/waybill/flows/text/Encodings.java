package io.waybill.flows.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decodes by what the bytes say of themselves, and never guesses: what is not valid is an error. The XML parser cannot
 * do this, since it refuses the wrong or indented declarations that editors and .NET write.
 */
public final class Encodings {
    /** Enough for an XML declaration in any encoding. */
    public static final int HEAD_BYTES = 1024;

    private static final char BYTE_ORDER_MARK = '\uFEFF';
    private static final Pattern DECLARED = Pattern.compile("^\\s*(<\\?xml\\s[^>]*?encoding\\s*=\\s*[\"'])([^\"']*)");

    private Encodings() {}

    /** A byte order mark wins over the charset that was stated, and that over an XML declaration. */
    public static Charset of(byte[] head, @Nullable String stated) {
        String start = new String(head, 0, Math.min(head.length, HEAD_BYTES), ISO_8859_1);
        if (start.startsWith("\u00EF\u00BB\u00BF")) {
            return UTF_8;
        } else if (start.startsWith("\u00FF\u00FE") || start.startsWith("<\0")) {
            return UTF_16LE;
        } else if (start.startsWith("\u00FE\u00FF") || start.startsWith("\0<")) {
            return UTF_16BE;
        } else if (stated != null) {
            return named(stated);
        }
        Matcher declared = DECLARED.matcher(start);
        // A declaration that can be read a byte at a time is not in UTF-16, whatever it says. .NET writes such files.
        return declared.find() && !declared.group(2).toUpperCase(Locale.ROOT).startsWith("UTF-16")
                ? named(declared.group(2))
                : UTF_8;
    }

    private static Charset named(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException e) {
            throw new BadInputException("The encoding '" + name + "' is not known");
        }
    }

    /** The text as it would be written in UTF-8: with no byte order mark, and an XML declaration that says so. */
    public static Reader open(InputStream bytes, Charset charset) throws IOException {
        Reader decoded = new InputStreamReader(bytes, charset.newDecoder());
        CharBuffer head = CharBuffer.allocate(HEAD_BYTES);
        int count = 0;
        while (count >= 0 && head.hasRemaining()) {
            count = decoded.read(head);
        }
        char[] tidy = tidy(head.flip().toString()).toCharArray();
        PushbackReader whole = new PushbackReader(decoded, Math.max(1, tidy.length));
        whole.unread(tidy);
        return whole;
    }

    public static Reader open(InputStream bytes) throws IOException {
        byte[] head = bytes.readNBytes(HEAD_BYTES);
        return open(new SequenceInputStream(new ByteArrayInputStream(head), bytes), of(head, null));
    }

    public static String decode(byte[] bytes, Charset charset) throws CharacterCodingException {
        return tidy(charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
    }

    public static boolean startsAsXml(String text) {
        return tidy(text).startsWith("<?xml");
    }

    /** Whether {@link #open} gives other text than reading these bytes as UTF-8 does. */
    public static boolean needsRewriting(byte[] head, Charset charset) {
        String start = new String(head, charset);
        return !charset.equals(UTF_8) || !tidy(start).equals(start);
    }

    private static String tidy(String text) {
        String bare = !text.isEmpty() && text.charAt(0) == BYTE_ORDER_MARK ? text.substring(1) : text;
        // Parsers refuse a declaration after an empty line.
        String start = bare.stripLeading().startsWith("<?xml") ? bare.stripLeading() : bare;
        Matcher declared = DECLARED.matcher(start);
        return declared.find() && !declared.group(2).equalsIgnoreCase("UTF-8")
                ? declared.replaceFirst("$1UTF-8")
                : start;
    }
}
