package io.waybill.server.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.core.message.Destination;
import io.waybill.server.cli.api.ApiClient;
import io.waybill.server.cli.api.ApiException;
import io.waybill.server.cli.api.ApiPath;
import io.waybill.server.cli.text.Amounts;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Work on many messages of a queue. It is one request, with the depth watched from the side for progress: a loop of
 * small requests might never end on a queue that keeps filling.
 */
abstract class BulkCommand extends ClientCommand {

    private static final long PROGRESS_PERIOD_MS = 500;

    @Option(names = "--id", paramLabel = "ID", converter = Arguments.Name.class, description = "Only this message.")
    private @Nullable String id;

    @Option(names = "--group", paramLabel = "G", converter = Arguments.Name.class, description = "Only this group.")
    private @Nullable String group;

    @Option(
            names = "--selector",
            paramLabel = "SQL",
            converter = Arguments.Name.class,
            description = "Only what matches this JMS selector.")
    private @Nullable String selector;

    @Option(
            names = "--origin",
            paramLabel = "DEST",
            converter = Arguments.Dest.class,
            description = "Only dead letters from there.")
    private @Nullable Destination origin;

    @Option(
            names = "--reason",
            paramLabel = "REASON",
            converter = Arguments.Name.class,
            description = "Only dead letters with this reason, such as expired.")
    private @Nullable String reason;

    @Option(
            names = "--max",
            paramLabel = "N",
            converter = Arguments.Count.class,
            description = "Only the oldest this many.")
    private @Nullable Long max;

    /** Runs the route on the selected messages, and reports {@code outcome} of the answer and what is left. */
    final int work(ApiClient api, Destination queue, ApiPath route, Function<JsonNode, String> outcome)
            throws ApiException, IOException {
        ApiPath selected = route.with("id", id)
                .with("group", group)
                .with("selector", selector)
                .with("origin", origin)
                .with("reason", reason)
                .with("max", max);
        Thread watcher = new Thread(() -> showDepth(api, queue), "waybill-progress");
        watcher.setDaemon(true);
        if (terminal.showsProgress()) {
            watcher.start();
        }
        JsonNode result;
        try {
            result = api.postLongWork(selected);
        } finally {
            watcher.interrupt();
            terminal.endProgress();
        }
        return show(
                result,
                answer -> List.of(outcome.apply(answer) + "; " + queue + " now holds "
                        + Amounts.messages(answer.path("left").asLong()) + "."));
    }

    private void showDepth(ApiClient api, Destination queue) {
        try {
            while (true) {
                Thread.sleep(PROGRESS_PERIOD_MS);
                long depth = api.get(ApiPath.to(queue)).path("depth").asLong();
                terminal.progress("Working: " + queue + " still holds " + Amounts.messages(depth));
            }
        } catch (InterruptedException | ApiException over) {
            // The work's own request says how it ended.
        }
    }

    @Command(name = "purge", description = "Delete a queue's messages, except those in flight.")
    static final class Purge extends BulkCommand {

        @Parameters(paramLabel = "QUEUE", converter = Arguments.Queue.class, description = "The queue.")
        private Destination queue;

        @Override
        int run(ApiClient api) throws ApiException, IOException {
            ApiPath purge = ApiPath.to(queue).then("purge");
            return work(
                    api,
                    queue,
                    purge,
                    answer -> "Purged " + Amounts.messages(answer.path("purged").asLong()));
        }
    }

    @Command(name = "move", description = "Move a queue's messages to the end of another, except those in flight.")
    static final class Move extends BulkCommand {

        @Parameters(
                index = "0",
                paramLabel = "FROM",
                converter = Arguments.Queue.class,
                description = "The queue they leave.")
        private Destination from;

        @Parameters(
                index = "1",
                paramLabel = "TO",
                converter = Arguments.Queue.class,
                description = "The queue that gets them.")
        private Destination to;

        @Override
        int run(ApiClient api) throws ApiException, IOException {
            ApiPath move = ApiPath.to(from).then("move").with("to", to.name());
            return work(api, from, move, answer -> "Moved " + moved(answer) + " to " + to);
        }
    }

    @Command(name = "redrive", description = "Send dead letters back to where they came from, in their first order.")
    static final class Redrive extends BulkCommand {

        @Parameters(
                arity = "0..1",
                paramLabel = "QUEUE",
                converter = Arguments.Queue.class,
                description = "The dead-letter queue (default: " + DeadLettersCommand.DEFAULT_QUEUE + ").")
        private Destination queue = Destination.queue(DeadLettersCommand.DEFAULT_QUEUE);

        @Override
        int run(ApiClient api) throws ApiException, IOException {
            return work(api, queue, ApiPath.to(queue).then("redrive"), answer -> "Sent " + moved(answer) + " back");
        }
    }

    private static String moved(JsonNode answer) {
        return Amounts.messages(answer.path("moved").asLong());
    }
}
