package io.waybill.flows.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.config.ConfigException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.NamedNode;
import org.apache.camel.model.AggregateDefinition;
import org.apache.camel.model.CircuitBreakerDefinition;
import org.apache.camel.model.IdempotentConsumerDefinition;
import org.apache.camel.model.MulticastDefinition;
import org.apache.camel.model.OnCompletionDefinition;
import org.apache.camel.model.RecipientListDefinition;
import org.apache.camel.model.ResequenceDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.model.ToDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.TryDefinition;
import org.apache.camel.model.WireTapDefinition;
import org.apache.camel.model.errorhandler.DeadLetterChannelDefinition;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the steps that let a route end before its work is done. A message, file or request is acknowledged when its
 * route ends, so a stop or a failure after that would lose it. A step that only changes threads is waited for.
 */
final class LossySteps {
    /** What starts here was never acknowledged to anyone. */
    private static final Pattern OWES_NOTHING = Pattern.compile("(timer|scheduler|cron|quartz|seda):.*");

    private static final Pattern MEMORY_QUEUE = Pattern.compile("(seda|stub|disruptor):.*");
    private static final Pattern WAITS = Pattern.compile("[?&]waitForTaskToComplete=Always(&|$)");

    private static final String IN_MEMORY =
            " holds messages in memory after they are acknowledged, so a stop loses them";
    private static final String USE_A_QUEUE = "send to a waybill:queue: and consume that in another route";
    private static final String QUEUE_LOSES = "a queue such as seda:" + IN_MEMORY + "; " + USE_A_QUEUE;

    private final CamelContext camel;

    LossySteps(CamelContext camel) {
        this.camel = camel;
    }

    /** Call it once Camel has put the file's {@code onException} and {@code errorHandler} into the route. */
    void refuseIn(RouteDefinition route, RouteFile file) throws ConfigException {
        if (OWES_NOTHING.matcher(resolved(route.getInput().getEndpointUri())).matches()) {
            return;
        } else if (route.getErrorHandlerFactory() instanceof DeadLetterChannelDefinition handler
                && isNotWaitedFor(handler.getDeadLetterUri(), null)) {
            throw file.error(route.getInput().getLineNumber(), "in the errorHandler, " + QUEUE_LOSES);
        }
        refuseBelow(route, file);
    }

    private void refuseBelow(NamedNode parent, RouteFile file) throws ConfigException {
        for (NamedNode step : childrenOf(parent)) {
            Optional<String> loss = lossIn(step);
            if (loss.isPresent()) {
                throw file.error(lineOf(step, file), loss.get());
            }
            refuseBelow(step, file);
        }
    }

    /** Camel does not count the steps that handle a failure among them. */
    private static List<NamedNode> childrenOf(NamedNode parent) {
        List<NamedNode> children = new ArrayList<>(parent.getChildren());
        if (parent instanceof TryDefinition attempt) {
            Optional.ofNullable(attempt.getCatchClauses()).ifPresent(children::addAll);
            Optional.ofNullable(attempt.getFinallyClause()).ifPresent(children::add);
        } else if (parent instanceof CircuitBreakerDefinition breaker) {
            Optional.ofNullable(breaker.getOnFallback()).ifPresent(children::add);
        }
        return children;
    }

    /** Camel gives the line before a step's options, which is one too early if they stand in braces beside its name. */
    private static int lineOf(NamedNode step, RouteFile file) {
        List<String> lines = new String(file.content(), UTF_8).lines().toList();
        int line = step.getLineNumber();
        String key = step.getShortName() + ":";
        boolean early = line >= 0
                && line < lines.size()
                && lines.get(line).contains(key)
                && (line == 0 || !lines.get(line - 1).contains(key));
        return early ? line + 1 : line;
    }

    private Optional<String> lossIn(NamedNode step) {
        String name = step.getShortName();
        if (step instanceof AggregateDefinition || step instanceof ResequenceDefinition) {
            return Optional.of(
                    name + IN_MEMORY + "; leave them on a queue for a consumer that takes them in one transaction");
        } else if (step instanceof WireTapDefinition<?> tap) {
            return when(
                    !resolved(tap.getUri()).startsWith("log:"),
                    "wireTap sends its copy after the message is acknowledged, so a stop or a failure loses the copy; use 'to' or multicast");
        } else if (step instanceof ToDefinition to) {
            return when(isNotWaitedFor(to.getEndpointUri(), to.getPattern()), QUEUE_LOSES);
        } else if (step instanceof ToDynamicDefinition to) {
            return when(isNotWaitedFor(to.getUri(), to.getPattern()), QUEUE_LOSES);
        } else if (step instanceof IdempotentConsumerDefinition filter) {
            return when(
                    !"false".equals(resolved(filter.getSkipDuplicate())),
                    "idempotentConsumer remembers a message whose commit then fails, and drops it when it comes again; let the sender give it an Idempotency-Key");
        } else if (step instanceof OnCompletionDefinition completion) {
            return when(
                    Boolean.parseBoolean(resolved(completion.getParallelProcessing())),
                    "a parallel onCompletion runs after the message is acknowledged, so a stop loses its work; remove parallelProcessing");
        }
        String timeout = timeoutOf(step);
        return when(
                timeout != null && !resolved(timeout).equals("0"),
                name
                        + " with a timeout acknowledges the message without its slower parts, which are then lost; remove the timeout");
    }

    private static @Nullable String timeoutOf(NamedNode step) {
        if (step instanceof SplitDefinition split) {
            return split.getTimeout();
        } else if (step instanceof MulticastDefinition multicast) {
            return multicast.getTimeout();
        }
        return step instanceof RecipientListDefinition<?> list ? list.getTimeout() : null;
    }

    private boolean isNotWaitedFor(@Nullable String uri, @Nullable String pattern) {
        String address = resolved(uri);
        boolean waits = WAITS.matcher(address).find()
                || ("InOut".equals(pattern) && !address.contains("waitForTaskToComplete"));
        return MEMORY_QUEUE.matcher(address).matches() && !waits;
    }

    private String resolved(@Nullable String text) {
        return text == null ? "" : Objects.requireNonNullElse(camel.resolvePropertyPlaceholders(text), "");
    }

    private static Optional<String> when(boolean loses, String why) {
        return loses ? Optional.of(why) : Optional.empty();
    }
}
