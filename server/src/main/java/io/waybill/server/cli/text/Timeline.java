package io.waybill.server.cli.text;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the trace found, in words. */
public final class Timeline {

    private static final String INDENT = "  ";

    private Timeline() {}

    /** For each message its sentence and then its events; last, how far back the search reached. */
    public static List<String> of(JsonNode findings) {
        Table events = new Table()
                .text("TIME", event -> Amounts.time(event.path("time")))
                .text("EVENT", "event")
                .text("AT", "destination")
                .text("BY", "by")
                .text("HOST", "host")
                .text("DETAIL", Timeline::detail);
        List<String> lines = new ArrayList<>();
        for (JsonNode message : findings.path("messages")) {
            lines.add(message.path("explanation").asText());
            lines.add("");
            lines.add(INDENT + facts(message));
            events.lines(message.path("events")).forEach(line -> lines.add(INDENT + line));
            lines.add("");
        }
        lines.addAll(reach(findings));
        return lines;
    }

    /** What an answer covers, and what it does not. */
    public static List<String> reach(JsonNode findings) {
        List<String> lines = new ArrayList<>();
        JsonNode since = findings.path("searchedSince");
        lines.add("Searched back to " + Amounts.time(since) + " (" + Amounts.since(since) + " ago).");
        for (JsonNode gap : findings.path("gaps")) {
            lines.add("Events from " + Amounts.time(gap.path("from")) + " to " + Amounts.time(gap.path("to"))
                    + " are missing: " + gap.path("cause").asText());
        }
        if (findings.path("more").asBoolean()) {
            lines.add("Older messages may match too; raise --max to see them.");
        }
        return lines;
    }

    /** One event among those of many messages. A stream cannot know its widths, so only the first two are aligned. */
    public static String line(JsonNode event) {
        return joined(
                "  ",
                Amounts.time(event.path("time")),
                String.format(Locale.ROOT, "%-13s", event.path("event").asText()),
                labelled("", event, "destination"),
                labelled("", event, "messageId"),
                joined(" ", labelled("by ", event, "by"), labelled("at ", event, "host")),
                detail(event));
    }

    private static String facts(JsonNode message) {
        return joined(
                ", ",
                message.path("id").asText() + ": " + message.path("state").asText() + " ("
                        + message.path("reason").asText() + ")",
                labelled("", message, "destination"),
                labelled("subscription ", message, "subscription"),
                labelled("group ", message, "group"),
                labelled("correlation id ", message, "correlationId"));
    }

    private static String detail(JsonNode event) {
        return joined(
                ", ",
                labelled("attempt ", event, "attempt"),
                labelled("", event, "reason"),
                labelled("", event, "detail"));
    }

    private static String labelled(String label, JsonNode object, String field) {
        return object.hasNonNull(field) ? label + object.path(field).asText() : "";
    }

    private static String joined(String separator, String... parts) {
        return Stream.of(parts).filter(part -> !part.isEmpty()).collect(Collectors.joining(separator));
    }
}
