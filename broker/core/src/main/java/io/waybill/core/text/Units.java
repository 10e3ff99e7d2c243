package io.waybill.core.text;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads and prints durations and sizes. Each has three spellings: exact for a setting, short for a table, and in words
 * for a sentence. Sizes are in powers of 1,024 however they are spelled, as in ActiveMQ.
 */
public final class Units {

    private static final long SECOND_MS = 1000;
    private static final long MINUTE_MS = 60 * SECOND_MS;
    private static final long HOUR_MS = 60 * MINUTE_MS;
    private static final List<String> TIME_UNITS = List.of("ms", "s", "m", "h", "d");
    private static final long[] TIME_UNIT_MS = {1, SECOND_MS, MINUTE_MS, HOUR_MS, 24 * HOUR_MS};
    private static final Pattern DURATION = Pattern.compile("(\\d{1,12})\\h*(ms|s|m|h|d)");

    private static final long KB = 1024;
    private static final String SIZE_UNITS = "kmgt";
    private static final Pattern SIZE = Pattern.compile("(\\d+)\\h*(?:([kmgt])(?:i?b)?|b)?");

    private Units() {}

    /**
     * Reads {@code 30s} and the like, or gives nothing. The unit is required, since a bare number could be seconds or
     * milliseconds. A duration too long for a long is {@link Long#MAX_VALUE}.
     */
    public static OptionalLong parseMillis(String text) {
        Matcher duration = DURATION.matcher(text.toLowerCase(Locale.ROOT));
        if (!duration.matches()) {
            return OptionalLong.empty();
        }
        long count = Long.parseLong(duration.group(1));
        long unitMs = TIME_UNIT_MS[TIME_UNITS.indexOf(duration.group(2))];
        return OptionalLong.of(count > Long.MAX_VALUE / unitMs ? Long.MAX_VALUE : count * unitMs);
    }

    /**
     * Reads {@code 64mb}, {@code 64 MiB}, {@code 64m} or a number of bytes, or gives nothing.
     *
     * @throws ArithmeticException if the size is too large for a long
     */
    public static OptionalLong parseBytes(String text) {
        Matcher size = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!size.matches()) {
            return OptionalLong.empty();
        }
        int power = size.group(2) == null ? 0 : SIZE_UNITS.indexOf(size.group(2)) + 1;
        try {
            return OptionalLong.of(Math.multiplyExact(Long.parseLong(size.group(1)), 1L << (10 * power)));
        } catch (NumberFormatException e) {
            throw new ArithmeticException("long overflow");
        }
    }

    /** In the largest unit that keeps it whole, such as {@code 90s}. */
    public static String exactDuration(long ms) {
        int unit = TIME_UNIT_MS.length - 1;
        while (ms % TIME_UNIT_MS[unit] != 0) {
            unit--;
        }
        return ms / TIME_UNIT_MS[unit] + TIME_UNITS.get(unit);
    }

    /** In the largest unit that keeps it whole, such as {@code 1536kb}. */
    public static String exactSize(long bytes) {
        int power = Math.min(Long.numberOfTrailingZeros(bytes) / 10, SIZE_UNITS.length());
        return power == 0 ? Long.toString(bytes) : (bytes >> (10 * power)) + sizeUnit(power);
    }

    /** Its two largest units, such as {@code 1m30s}. Two machines' clocks can give less than 0, which shows as 0. */
    public static String shortDuration(Duration span) {
        if (span.toDays() > 0) {
            return span.toDays() + "d" + span.toHoursPart() + "h";
        }
        if (span.toHours() > 0) {
            return span.toHours() + "h" + span.toMinutesPart() + "m";
        }
        if (span.toMinutes() > 0) {
            return span.toMinutes() + "m" + span.toSecondsPart() + "s";
        }
        return Math.max(0, span.toSeconds()) + "s";
    }

    /** To one decimal place, such as {@code 1.5mb}. */
    public static String shortSize(long bytes) {
        int power = Math.min((63 - Long.numberOfLeadingZeros(bytes | 1)) / 10, SIZE_UNITS.length());
        return power == 0
                ? bytes + "b"
                : String.format(Locale.ROOT, "%.1f%s", bytes / Math.pow(1024, power), sizeUnit(power));
    }

    /** Rounded down, such as {@code 1.5 s} or {@code 12 min}. */
    public static String durationInWords(long ms) {
        long span = Math.max(0, ms);
        if (span < 10 * SECOND_MS) {
            return span / SECOND_MS + "." + span % SECOND_MS / 100 + " s";
        }
        if (span < 2 * MINUTE_MS) {
            return span / SECOND_MS + " s";
        }
        return span < 2 * HOUR_MS ? span / MINUTE_MS + " min" : span / HOUR_MS + " h";
    }

    /** Such as {@code 300 KB} or {@code 12 MB}. */
    public static String sizeInWords(long bytes) {
        return bytes < 10 * KB * KB ? (bytes + KB - 1) / KB + " KB" : bytes / (KB * KB) + " MB";
    }

    private static String sizeUnit(int power) {
        return SIZE_UNITS.charAt(power - 1) + "b";
    }
}
