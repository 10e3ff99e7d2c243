package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.DestinationRule;
import io.waybill.config.settings.Text;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.Overflow;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** One entry under {@code destinations}. */
final class DestinationEntry {

    private static final List<String> KEYS =
            List.of("queue", "topic", "ordering", "delivery", "dead-letter", "memory-limit", "disk-limit", "overflow");

    private static final Pattern WILDCARD_INSIDE_A_PART = Pattern.compile("[^.][*>]|[*>][^.]");
    private static final Pattern NOT_IN_A_QUEUE_NAME = Pattern.compile("[*>,]|://");

    private DestinationEntry() {}

    /** Gives one rule for each of the entry's comma-separated patterns. */
    static List<DestinationRule> read(Value value) throws ConfigException {
        Section entry = value.section(KEYS, NotYetAvailable.DESTINATION_KEYS);
        Optional<List<DestinationPattern>> queues = entry.read("queue", DestinationEntry::patterns);
        Optional<List<DestinationPattern>> topics = entry.read("topic", DestinationEntry::patterns);
        if (queues.isPresent() == topics.isPresent()) {
            throw value.place().error("each entry of destinations needs exactly one of the keys queue and topic");
        }
        // These two have a single value so far, which is the default: they are checked, and change nothing.
        entry.read("ordering", ordering -> ordering.oneOf(List.of("sticky")));
        entry.read("delivery", delivery -> delivery.oneOf(List.of("at-least-once")));

        Destination.Kind kind = queues.isPresent() ? Destination.Kind.QUEUE : Destination.Kind.TOPIC;
        Optional<Destination> deadLetter = entry.read("dead-letter", DestinationEntry::deadLetter);
        Optional<Long> memoryLimit = entry.read("memory-limit", Value::limitBytes);
        Optional<Long> diskLimit = entry.read("disk-limit", Value::limitBytes);
        Optional<Overflow> overflow = entry.read("overflow", DestinationEntry::overflow);
        return queues.or(() -> topics).orElseThrow().stream()
                .map(pattern -> new DestinationRule(kind, pattern, deadLetter, memoryLimit, diskLimit, overflow))
                .toList();
    }

    private static List<DestinationPattern> patterns(Value value) throws ConfigException {
        Text text = value.text();
        List<DestinationPattern> patterns = new ArrayList<>();
        for (String listed : text.asName().split(",", -1)) {
            String pattern = listed.strip();
            if (pattern.isEmpty() || pattern.contains("://")) {
                throw text.mustBe("a name or pattern such as orders or orders.>");
            }
            if (WILDCARD_INSIDE_A_PART.matcher(pattern).find()) {
                throw text.mustBe("a pattern whose wildcards stand alone between dots, such as orders.* or orders.>");
            }
            try {
                patterns.add(DestinationPattern.parse(pattern));
            } catch (IllegalArgumentException e) {
                throw text.mustBe("a pattern that has > only as its last part");
            }
        }
        return patterns;
    }

    private static Destination deadLetter(Value value) throws ConfigException {
        Text text = value.text();
        String name = text.asName().replaceFirst("^queue://(?=.)", "");
        if (NOT_IN_A_QUEUE_NAME.matcher(name).find()) {
            throw text.mustBe("the name of one queue, without wildcards");
        }
        return Destination.queue(name);
    }

    private static Overflow overflow(Value value) throws ConfigException {
        return Overflow.valueOf(value.oneOf(List.of("block", "fail", "drop")).toUpperCase(Locale.ROOT));
    }
}
