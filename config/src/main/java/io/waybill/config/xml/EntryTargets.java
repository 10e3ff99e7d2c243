package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.DestinationRule;
import io.waybill.config.settings.PolicyDraft;
import io.waybill.config.settings.Settings;
import io.waybill.config.settings.Text;
import io.waybill.core.message.Destination.Kind;
import io.waybill.core.policy.DestinationPattern;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Turns an entry of one of ActiveMQ's destination maps into a rule for each pattern that it names. */
final class EntryTargets {

    private final Placeholders placeholders;
    private final Settings settings;

    EntryTargets(Placeholders placeholders, Settings settings) {
        this.placeholders = placeholders;
        this.settings = settings;
    }

    /** For a map's {@code <defaultEntry>}. Add it before the others, so that one for {@code >} wins over it. */
    void addForAll(List<Consumer<PolicyDraft>> edits) {
        settings.add(new DestinationRule(Kind.QUEUE, DestinationPattern.parse(">"), edits));
        settings.add(new DestinationRule(Kind.TOPIC, DestinationPattern.parse(">"), edits));
    }

    void add(Element entry, List<Consumer<PolicyDraft>> edits) throws ConfigException {
        Optional<Text> queues = placeholders.attribute(entry, "queue");
        Optional<Text> topics = placeholders.attribute(entry, "topic");
        if (queues.isEmpty() && topics.isEmpty()) {
            settings.warn(entry.place(), entry + " names no queue or topic, so it is ignored");
        }
        queues.ifPresent(patterns -> add(Kind.QUEUE, patterns, edits));
        topics.ifPresent(patterns -> add(Kind.TOPIC, patterns, edits));
    }

    private void add(Kind kind, Text patterns, List<Consumer<PolicyDraft>> edits) {
        for (String pattern : patterns.value().split(",", -1)) {
            try {
                settings.add(new DestinationRule(kind, DestinationPattern.parse(pattern.strip()), edits));
            } catch (IllegalArgumentException e) {
                settings.warn(patterns.place(), "'" + pattern + "' has > before its last part, so it is ignored");
            }
        }
    }
}
