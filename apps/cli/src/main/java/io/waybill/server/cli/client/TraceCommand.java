package io.waybill.server.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.server.cli.api.ApiClient;
import io.waybill.server.cli.api.ApiException;
import io.waybill.server.cli.api.ApiPath;
import io.waybill.server.cli.text.Timeline;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code waybill trace}. */
@Command(name = "trace", description = "List what happened to recent messages, or follow it as it happens.")
final class TraceCommand extends ClientCommand {

    @Option(names = "--follow", description = "Print events from now on, until Ctrl-C.")
    private boolean follow;

    @Option(
            names = "--destination",
            paramLabel = "PATTERN",
            converter = Arguments.Name.class,
            description = "Such as orders, 'orders.>' or 'topic://prices.*' (default: all).")
    private @Nullable String destination;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            converter = Arguments.Time.class,
            description = "An age such as 15m, or a time such as 2026-03-01T09:00Z.")
    private @Nullable Instant since;

    @Option(names = "--until", paramLabel = "TIME", converter = Arguments.Time.class, description = "Default: now.")
    private @Nullable Instant until;

    @Option(
            names = "--max",
            paramLabel = "N",
            converter = Arguments.Limit.class,
            description = "The newest this many messages (default: 100).")
    private @Nullable Long max;

    @Override
    int run(ApiClient api) throws ApiException, IOException {
        if (follow) {
            return follow(api);
        }
        JsonNode findings = api.get(ApiPath.to("messages")
                .with("destination", Objects.requireNonNullElse(destination, ">"))
                .with("since", since)
                .with("until", until)
                .with("limit", max));
        return show(findings, TraceCommand::inOrderOfTime);
    }

    private int follow(ApiClient api) throws ApiException, IOException {
        if (since != null || until != null || max != null) {
            throw badUsage("--follow starts now and does not end, so it takes no --since, --until or --max");
        }
        ApiClient.Events events = api.follow(ApiPath.to("events").with("destination", destination));
        terminal.note("Following " + Objects.requireNonNullElse(destination, "every destination") + " until Ctrl-C.");
        while (true) {
            show(events.next(), event -> List.of(Timeline.line(event)));
        }
    }

    private static List<String> inOrderOfTime(JsonNode findings) {
        // The copies of a topic's message share its first events.
        Set<JsonNode> events = new LinkedHashSet<>();
        findings.path("messages").forEach(message -> message.path("events").forEach(events::add));
        Stream<String> lines = events.isEmpty()
                ? Stream.of("No messages.")
                : events.stream()
                        .sorted(Comparator.comparing(
                                event -> Instant.parse(event.path("time").asText())))
                        .map(Timeline::line);
        return Stream.concat(lines, Timeline.reach(findings).stream()).toList();
    }
}
