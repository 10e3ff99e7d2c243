package io.waybill.config.xml;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.PolicyDraft;
import io.waybill.config.settings.Settings;
import io.waybill.config.settings.Text;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Retention;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Applies each {@code <policyEntry>}. ActiveMQ takes the best entry whole, where rules here merge key by key. So once
 * any entry of the file uses a setting, every entry sets it, if only to the default.
 */
final class PolicyEntries {

    private static final String MEMORY_LIMIT = "memoryLimit";
    private static final String DEAD_LETTERS = "deadLetterStrategy";
    private static final String RECOVERY = "subscriptionRecoveryPolicy";

    // ActiveMQ's defaults.
    private static final int RECOVERED_COUNT = 100;
    private static final int RECOVERED_BYTES = 64 << 10;
    private static final int RECOVERED_MS = 60_000;

    private final Placeholders placeholders;
    private final Settings settings;
    private final List<Element> defaults = new ArrayList<>();
    private final List<Element> named = new ArrayList<>();

    PolicyEntries(Placeholders placeholders, Settings settings) {
        this.placeholders = placeholders;
        this.settings = settings;
    }

    void read(Element broker) throws ConfigException {
        for (Element map : broker.at("destinationPolicy/policyMap")) {
            defaults.addAll(map.at("defaultEntry/policyEntry"));
            named.addAll(map.at("policyEntry"));
            named.addAll(map.at("policyEntries/policyEntry"));
        }
        EntryTargets targets = new EntryTargets(placeholders, settings);
        for (Element entry : defaults) {
            targets.addForAll(edits(entry));
        }
        for (Element entry : named) {
            List<Consumer<PolicyDraft>> edits = edits(entry);
            if (!edits.isEmpty()) {
                targets.add(entry, edits);
            }
        }
    }

    private List<Consumer<PolicyDraft>> edits(Element entry) throws ConfigException {
        List<Consumer<PolicyDraft>> edits = new ArrayList<>();
        if (inUse(MEMORY_LIMIT)) {
            long bytes = memoryLimit(entry);
            edits.add(draft -> draft.memoryLimitBytes(bytes));
        }
        if (inUse(DEAD_LETTERS)) {
            UnaryOperator<Destination> naming = deadLetter(entry);
            edits.add(draft -> draft.deadLetter(naming));
        }
        if (inUse(RECOVERY)) {
            Optional<Retention> retention = retention(entry);
            edits.add(draft -> draft.retention(retention.orElse(null)));
        }
        return edits;
    }

    private boolean inUse(String setting) {
        return defaults.stream().anyMatch(entry -> entry.sets(setting))
                || named.stream().anyMatch(entry -> entry.sets(setting));
    }

    private long memoryLimit(Element entry) throws ConfigException {
        Optional<Text> limit = placeholders.attribute(entry, MEMORY_LIMIT);
        if (limit.isEmpty() || limit.get().value().strip().equals("0")) {
            return UNLIMITED;
        }
        if (!placeholders.isTrue(entry, "producerFlowControl", true)) {
            settings.warn(entry.place(), "memoryLimit has no effect, since producerFlowControl is off");
            return UNLIMITED;
        }
        return limit.get().asBytes();
    }

    private UnaryOperator<Destination> deadLetter(Element entry) throws ConfigException {
        Optional<Element> individual = entry.last(DEAD_LETTERS + "/individualDeadLetterStrategy");
        if (individual.isPresent()) {
            UnaryOperator<Destination> ofQueue = namedAfterSource(individual.get(), "queue", "ActiveMQ.DLQ.Queue.");
            UnaryOperator<Destination> ofTopic = namedAfterSource(individual.get(), "topic", "ActiveMQ.DLQ.Topic.");
            return source -> (source.isTopic() ? ofTopic : ofQueue).apply(source);
        }
        Optional<Element> queue = entry.last(DEAD_LETTERS + "/sharedDeadLetterStrategy/deadLetterQueue/queue");
        Optional<Element> strategy = entry.last(DEAD_LETTERS + "/sharedDeadLetterStrategy");
        Optional<Text> name = Optional.empty();
        if (queue.isPresent()) {
            name = placeholders.attribute(queue.get(), "physicalName");
        } else if (strategy.isPresent()) {
            name = placeholders.attribute(strategy.get(), "deadLetterQueue");
        }
        Destination shared = name.isPresent() ? name.get().asQueue() : DestinationPolicy.DEFAULT.deadLetter();
        return source -> shared;
    }

    private UnaryOperator<Destination> namedAfterSource(Element strategy, String kind, String defaultPrefix)
            throws ConfigException {
        String prefix = affix(strategy, kind + "Prefix").orElse(defaultPrefix);
        String suffix = affix(strategy, kind + "Suffix").orElse("");
        if (kind.equals("queue") && prefix.isEmpty() && suffix.isEmpty()) {
            throw strategy.place().error("with neither queuePrefix nor queueSuffix, a queue gets its own dead letters");
        }
        return source -> Destination.queue(prefix + source.name() + suffix);
    }

    private Optional<String> affix(Element strategy, String attribute) throws ConfigException {
        Optional<Text> affix = placeholders.attribute(strategy, attribute);
        if (affix.isEmpty() || affix.get().value().isEmpty()) {
            return affix.map(Text::value);
        }
        return Optional.of(affix.get().asQueue().name());
    }

    private Optional<Retention> retention(Element entry) throws ConfigException {
        Retention retention = null;
        for (Element wrapper : entry.children(RECOVERY)) {
            for (Element policy : wrapper.children()) {
                retention = switch (policy.name()) {
                    case "lastImageSubscriptionRecoveryPolicy" -> new Retention(1, UNLIMITED, UNLIMITED);
                    case "fixedCountSubscriptionRecoveryPolicy" ->
                        new Retention(
                                placeholders.number(policy, "maximumSize", 1, RECOVERED_COUNT), UNLIMITED, UNLIMITED);
                    case "timedSubscriptionRecoveryPolicy" ->
                        new Retention(
                                UNLIMITED, placeholders.number(policy, "recoverDuration", 1, RECOVERED_MS), UNLIMITED);
                    case "fixedSizedSubscriptionRecoveryPolicy" -> new Retention(UNLIMITED, UNLIMITED, bytes(policy));
                    default -> null;
                };
            }
        }
        return Optional.ofNullable(retention);
    }

    private long bytes(Element policy) throws ConfigException {
        Optional<Text> size = placeholders.attribute(policy, "maximumSize");
        return size.isPresent() ? size.get().asBytes() : RECOVERED_BYTES;
    }
}
