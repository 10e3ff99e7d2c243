package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SettingText;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.Overflow;
import io.waybill.core.policy.Retention;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * One entry under {@code destinations}. A key that is empty is left to broader entries. Where {@code none} takes back
 * what those say, it is an empty value inside a present one.
 *
 * @param deadLetters is a function, since the queue may be named after the destination that the message came from
 */
record DestinationEntry(
        Section section,
        Destination.Kind kind,
        List<DestinationPattern> patterns,
        Optional<Long> memoryLimitBytes,
        Optional<Long> diskLimitBytes,
        Optional<Overflow> overflow,
        Optional<Long> overflowTimeoutMs,
        Optional<Long> pendingLimit,
        Optional<Ordering> ordering,
        Optional<Boolean> rebalance,
        Optional<Boolean> prioritized,
        ConsumerKeys consumers,
        Optional<Optional<RetryKeys>> retry,
        Optional<Long> ackTimeoutMs,
        Optional<Boolean> atMostOnce,
        Optional<Function<Destination, DeadLetterPolicy>> deadLetters,
        Optional<Optional<String>> mediation,
        Optional<List<Destination>> forward,
        Optional<List<String>> homes,
        Optional<Long> replayDelayMs,
        Optional<Optional<Retention>> retention,
        Optional<Long> stallAfterMs,
        Optional<Long> removeIdleAfterMs) {

    private static final List<String> KEYS = List.of(
            "queue",
            "topic",
            "ordering",
            "rebalance",
            "retry",
            "dead-letter",
            "ack-timeout",
            "ack-timeout-for",
            "prefetch",
            "durable-prefetch",
            "remove-offline-after",
            "exclusive",
            "dispatch-after",
            "stall-after",
            "delivery",
            "retain",
            "keep",
            "memory-limit",
            "disk-limit",
            "overflow",
            "overflow-timeout",
            "mediation",
            "forward",
            "prioritized",
            "home",
            "replay",
            "pending-limit",
            "remove-idle-after");

    static DestinationEntry read(SettingValue item) throws ConfigException {
        Section keys = item.section(KEYS);
        Destination.Kind kind = keys.kind();
        if (kind == Destination.Kind.QUEUE) {
            keys.forbid("pending-limit", "is for topics; limit a queue with memory-limit and disk-limit");
            keys.forbid(
                    "retain",
                    "is for topics; a queue holds each message until it is consumed, and with keep for longer");
        } else {
            keys.forbid("keep", "is for queues; a topic has retain");
            keys.forbid("home", "is for queues; a topic's messages go to where its subscribers are");
        }
        DestinationEntry entry = new DestinationEntry(
                keys,
                kind,
                keys.readQueueOrTopic(SettingValue::patterns),
                keys.read("memory-limit", SettingValue::limitBytes),
                keys.read("disk-limit", SettingValue::limitBytes),
                keys.read("overflow", value -> value.oneOf(Overflow.values())),
                keys.read("overflow-timeout", SettingValue::limitMs),
                keys.read("pending-limit", value -> value.limitCount(DestinationPolicy.UNLIMITED)),
                keys.read("ordering", value -> value.oneOf(Ordering.values())),
                keys.read("rebalance", SettingValue::isTrue),
                keys.read("prioritized", SettingValue::isTrue),
                ConsumerKeys.read(keys),
                keys.read("retry", RetrySection::read),
                keys.read("ack-timeout", SettingValue::limitMs),
                keys.read(
                        "delivery",
                        value -> value.oneOf("at-least-once", "at-most-once").equals("at-most-once")),
                keys.read("dead-letter", value -> DeadLetterSection.read(value, kind)),
                keys.read("mediation", SettingValue::nameOrNone),
                keys.read(
                        "forward", value -> value.namesNone() ? List.of() : value.eachName(SettingText::asDestination)),
                keys.read("home", NetworkSection::homes),
                keys.read("replay", NetworkSection::replayDelayMs),
                kind == Destination.Kind.QUEUE
                        ? keys.read("keep", RetainSection::readKeep)
                        : keys.read("retain", RetainSection::read),
                keys.read("stall-after", SettingValue::limitMs),
                keys.read("remove-idle-after", SettingValue::limitMs));
        if (entry.atMostOnce.orElse(false)
                && entry.retry.flatMap(retry -> retry).isPresent()) {
            keys.forbid("retry", "cannot be combined with at-most-once, which never delivers a message again");
        }
        return entry;
    }
}
