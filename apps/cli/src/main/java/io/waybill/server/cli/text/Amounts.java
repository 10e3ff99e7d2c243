package io.waybill.server.cli.text;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Counts, sizes and times as a person reads them. */
public final class Amounts {

    private static final DateTimeFormatter UTC = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private static final String SIZE_UNITS = "kmgt";

    private Amounts() {}

    public static String messages(long count) {
        return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? "message" : "messages");
    }

    /** In the units of the configuration. */
    public static String size(long bytes) {
        int power = Math.min((63 - Long.numberOfLeadingZeros(bytes | 1)) / 10, SIZE_UNITS.length());
        return power == 0
                ? bytes + "b"
                : String.format(Locale.ROOT, "%.1f%cb", bytes / Math.pow(1024, power), SIZE_UNITS.charAt(power - 1));
    }

    /** Always as wide, and in UTC like the broker's log. Empty for no time. */
    public static String time(JsonNode time) {
        return time.isTextual() ? UTC.format(Instant.parse(time.asText())) : "";
    }

    /** Empty for no time. */
    public static String since(JsonNode time) {
        return time.isTextual() ? span(Duration.between(Instant.parse(time.asText()), Instant.now())) : "";
    }

    /** Empty for no time. */
    public static String until(JsonNode time) {
        return time.isTextual() ? span(Duration.between(Instant.now(), Instant.parse(time.asText()))) : "";
    }

    /** Its two largest units. Less than nothing, which two machines' clocks can give, counts as nothing. */
    static String span(Duration span) {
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
}
