package io.waybill.config.settings;

import io.waybill.config.ConfigException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A value as a file spells it, and the ways to read it. Each error names the place, the setting and the value. */
public record Text(Place place, String setting, String value) {

    private static final Pattern SIZE = Pattern.compile("(\\d+)\\h*(?:([kmgt])(?:i?b)?|b)?");
    private static final String SIZE_UNITS = "kmgt";

    /** Control and invisible characters, and word processors' quotes and spaces. Some scripts need the two joiners. */
    private static final Pattern PASTED_BY_MISTAKE =
            Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Pi}\\p{Pf}\\u00a0&&[^\\u200c\\u200d]]");

    public ConfigException mustBe(String expected) {
        return place.error(setting + " must be " + expected + ", not '" + value + "'");
    }

    /** The name of a broker or a destination. */
    public String asName() throws ConfigException {
        if (value.isBlank()) {
            throw place.error(setting + " is empty");
        }
        Matcher stray = PASTED_BY_MISTAKE.matcher(value);
        if (stray.find()) {
            throw place.error(String.format(
                    "%s holds the character U+%04X; remove it from '%s'",
                    setting, value.codePointAt(stray.start()), value));
        }
        return value;
    }

    public Path asPath() throws ConfigException {
        try {
            return Path.of(asName());
        } catch (InvalidPathException e) {
            throw mustBe("a path that this system's locale can spell");
        }
    }

    /** A positive size. Units are powers of 1,024 however they are spelled, as in ActiveMQ. */
    public long asBytes() throws ConfigException {
        Matcher size = SIZE.matcher(value.toLowerCase(Locale.ROOT));
        if (!size.matches()) {
            throw mustBe("a whole number with b, kb, mb, gb or tb, such as 64mb");
        }
        int power = size.group(2) == null ? 0 : SIZE_UNITS.indexOf(size.group(2)) + 1;
        long bytes;
        try {
            bytes = Math.multiplyExact(Long.parseLong(size.group(1)), 1L << (10 * power));
        } catch (NumberFormatException | ArithmeticException e) {
            throw mustBe("below 8388608tb");
        }
        if (bytes == 0) {
            throw mustBe("more than 0");
        }
        return bytes;
    }
}
