package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.DestinationRule;
import io.waybill.config.settings.PolicyBuilder;
import io.waybill.config.settings.RetryKeys;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.Overflow;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** One entry under {@code destinations}. */
final class DestinationEntry {

    static final List<String> KEYS = List.of(
            "queue",
            "topic",
            "ordering",
            "rebalance",
            "retry",
            "dead-letter",
            "ack-timeout",
            "stall-after",
            "delivery",
            "retain",
            "memory-limit",
            "disk-limit",
            "overflow",
            "mediation",
            "forward",
            "prioritized",
            "home",
            "replay",
            "pending-limit",
            "remove-idle-after");

    private final Section entry;
    private final List<Consumer<PolicyBuilder>> edits = new ArrayList<>();

    private DestinationEntry(Section entry) {
        this.entry = entry;
    }

    /** Gives one rule for each of the entry's comma-separated patterns. */
    static List<DestinationRule> read(SettingValue value) throws ConfigException {
        Section entry = value.section(KEYS);
        Destination.Kind kind = entry.kind();
        DestinationEntry reader = new DestinationEntry(entry);
        reader.readLimits();
        reader.readOrder();
        reader.readFailures();
        reader.readPath();
        reader.readHistory(kind);
        reader.readNetwork(kind);
        return entry.readQueueOrTopic(SettingValue::patterns).stream()
                .map(pattern -> new DestinationRule(kind, pattern, reader.edits))
                .toList();
    }

    private void readLimits() throws ConfigException {
        take("memory-limit", SettingValue::limitBytes, PolicyBuilder::memoryLimitBytes);
        take("disk-limit", SettingValue::limitBytes, PolicyBuilder::diskLimitBytes);
        take("overflow", DestinationEntry::overflow, PolicyBuilder::overflow);
        take("remove-idle-after", SettingValue::limitMs, PolicyBuilder::removeIdleAfterMs);
        if (take("pending-limit", DestinationEntry::pendingLimit, PolicyBuilder::pendingLimit)
                        .isPresent()
                && entry.kind() == Destination.Kind.QUEUE) {
            throw entry.placeOf("pending-limit")
                    .error("pending-limit is for topics; limit a queue with memory-limit and disk-limit");
        }
    }

    private void readOrder() throws ConfigException {
        take("ordering", DestinationEntry::ordering, PolicyBuilder::ordering);
        take("rebalance", SettingValue::isTrue, PolicyBuilder::rebalance);
        take("prioritized", SettingValue::isTrue, PolicyBuilder::prioritized);
    }

    private void readPath() throws ConfigException {
        take("mediation", SettingValue::nameOrNone, (builder, name) -> builder.mediation(name.orElse(null)));
        take("forward", FlowsSection::forward, PolicyBuilder::forward);
    }

    private void readFailures() throws ConfigException {
        take("dead-letter", value -> DeadLetterSection.read(value, entry.kind()), PolicyBuilder::deadLetters);
        take("ack-timeout", SettingValue::limitMs, PolicyBuilder::ackTimeoutMs);
        take("stall-after", SettingValue::limitMs, PolicyBuilder::stallAfterMs);
        boolean atMostOnce = take("delivery", DestinationEntry::isAtMostOnce, PolicyBuilder::atMostOnce)
                .orElse(false);
        Optional<Optional<RetryKeys>> retry =
                take("retry", RetrySection::read, (builder, keys) -> builder.retry(keys.orElse(null)));
        if (atMostOnce && retry.flatMap(keys -> keys).isPresent()) {
            throw entry.placeOf("retry")
                    .error("retry cannot be combined with at-most-once, which never delivers a message again");
        }
    }

    private void readHistory(Destination.Kind kind) throws ConfigException {
        if (kind == Destination.Kind.QUEUE && entry.values().containsKey("retain")) {
            throw entry.placeOf("retain")
                    .error("retain is for topics; a queue keeps each message until it is consumed");
        }
        take("retain", RetainSection::read, (builder, retention) -> builder.retention(retention.orElse(null)));
    }

    private void readNetwork(Destination.Kind kind) throws ConfigException {
        take("replay", NetworkSection::replayDelayMs, PolicyBuilder::replayDelayMs);
        if (take("home", SettingValue::nameOrNone, (builder, home) -> builder.home(home.orElse(null)))
                        .isPresent()
                && kind != Destination.Kind.QUEUE) {
            throw entry.placeOf("home").error("home is for queues; a topic's messages go to where its subscribers are");
        }
    }

    /** Reads a key, and if it is present, notes the edit that applies it. */
    private <T> Optional<T> take(String key, Section.Reading<T> reading, BiConsumer<PolicyBuilder, T> apply)
            throws ConfigException {
        Optional<T> value = entry.read(key, reading);
        value.ifPresent(present -> edits.add(builder -> apply.accept(builder, present)));
        return value;
    }

    private static Ordering ordering(SettingValue value) throws ConfigException {
        return Ordering.valueOf(value.oneOf(List.of("sticky", "strict")).toUpperCase(Locale.ROOT));
    }

    private static boolean isAtMostOnce(SettingValue value) throws ConfigException {
        return value.oneOf(List.of("at-least-once", "at-most-once")).equals("at-most-once");
    }

    private static long pendingLimit(SettingValue value) throws ConfigException {
        return value.is("unlimited")
                ? DestinationPolicy.UNLIMITED
                : value.text().asNumberFrom(1);
    }

    private static Overflow overflow(SettingValue value) throws ConfigException {
        return Overflow.valueOf(value.oneOf(List.of("block", "fail", "drop")).toUpperCase(Locale.ROOT));
    }
}
