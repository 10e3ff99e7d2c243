package io.waybill.server.cli.text;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.core.text.Units;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Counts and times as a person reads them. */
public final class Amounts {

    private static final DateTimeFormatter UTC = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private Amounts() {}

    public static String messages(long count) {
        return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? "message" : "messages");
    }

    /** Always as wide, and in UTC like the broker's log. Empty for no time. */
    public static String time(JsonNode time) {
        return time.isTextual() ? UTC.format(Instant.parse(time.asText())) : "";
    }

    /** Empty for no time. */
    public static String since(JsonNode time) {
        return time.isTextual()
                ? Units.shortDuration(Duration.between(Instant.parse(time.asText()), Instant.now()))
                : "";
    }

    /** Empty for no time. */
    public static String until(JsonNode time) {
        return time.isTextual()
                ? Units.shortDuration(Duration.between(Instant.now(), Instant.parse(time.asText())))
                : "";
    }
}
