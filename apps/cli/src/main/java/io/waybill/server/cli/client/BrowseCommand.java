package io.waybill.server.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.core.message.Destination;
import io.waybill.core.text.Units;
import io.waybill.server.cli.api.ApiClient;
import io.waybill.server.cli.api.ApiException;
import io.waybill.server.cli.api.ApiPath;
import io.waybill.server.cli.text.Amounts;
import io.waybill.server.cli.text.Table;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code waybill browse}. It prints a page at a time, so a queue of any depth can be listed. */
@Command(name = "browse", description = "List a queue's messages, oldest first, without taking them.")
final class BrowseCommand extends ClientCommand {

    private static final int TABLE_PREVIEW_BYTES = 60;

    /** The API's limit. */
    private static final int JSON_PREVIEW_BYTES = 1 << 20;

    @Parameters(paramLabel = "QUEUE", converter = Arguments.Queue.class, description = "The queue.")
    private Destination queue;

    @Option(
            names = "--max",
            paramLabel = "N",
            converter = Arguments.Count.class,
            description = "At most this many (default: 100).")
    private long max = 100;

    @Override
    int run(ApiClient api) throws ApiException, IOException {
        ApiPath messages = ApiPath.to(queue)
                .then("messages")
                .with("previewBytes", json ? JSON_PREVIEW_BYTES : TABLE_PREVIEW_BYTES);
        Table table = new Table()
                .text("ID", "id")
                .age("AGE", "storedAt")
                .text("GROUP", "group")
                .text("STATE", "state")
                .text("REASON", "reason")
                .number("DELIVERIES", "deliveries")
                .text("BODY", message -> preview(message.path("body")));
        long listed = 0;
        long from = 0;
        while (listed < max) {
            JsonNode page = api.get(messages.with("from", from).with("limit", Math.min(max - listed, MAX_LISTED)));
            JsonNode rows = page.path("messages");
            listed += rows.size();
            List<String> whenEmpty = listed == 0 ? List.of("No messages on " + queue + ".") : List.of();
            show(page, answer -> rows.isEmpty() ? whenEmpty : table.lines(rows));
            if (!page.hasNonNull("next")) {
                return ExitCode.OK;
            }
            from = page.path("next").asLong();
            terminal.progress("Listed " + Amounts.messages(listed));
        }
        terminal.endProgress();
        if (!json) {
            terminal.line("More messages follow; raise --max to see them.");
        }
        return ExitCode.OK;
    }

    private static String preview(JsonNode body) {
        if (body.has("text")) {
            return body.path("text").asText() + (body.path("truncated").asBoolean() ? "..." : "");
        }
        return "(" + body.path("type").asText() + ", "
                + Units.shortSize(body.path("size").asLong()) + ")";
    }
}
