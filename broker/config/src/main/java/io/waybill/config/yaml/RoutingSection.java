package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SettingText;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.Composite;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.Mirror;
import io.waybill.core.policy.Routing;
import io.waybill.core.policy.VirtualDemand;
import io.waybill.core.policy.VirtualTopic;
import io.waybill.selector.JmsSelectors;
import java.util.ArrayList;
import java.util.List;

/** The values of {@code virtual-topics}, {@code composites}, {@code mirrors} and {@code virtual-demand}. */
final class RoutingSection {

    private static final List<String> VIRTUAL_TOPIC_KEYS =
            List.of("topic", "prefix", "postfix", "selector-aware", "remember-selectors");
    private static final List<String> COMPOSITE_KEYS =
            List.of("queue", "topic", "to", "forward-only", "keep-unmatched", "target-rights");
    private static final List<String> MIRROR_KEYS = List.of("queue", "prefix", "postfix");
    private static final List<String> TARGET_KEYS = List.of("queue", "topic", "selector");

    private RoutingSection() {}

    static Routing read(Section top) throws ConfigException {
        List<Composite> composites = top.each("composites", RoutingSection::composites).stream()
                .flatMap(List::stream)
                .toList();
        return new Routing(
                top.read("virtual-topics", RoutingSection::virtualTopics).orElse(Routing.DEFAULT.virtualTopics()),
                composites,
                top.each("mirrors", RoutingSection::mirrors).stream()
                        .flatMap(List::stream)
                        .distinct()
                        .toList(),
                top.read("virtual-demand", value -> value.oneOf(VirtualDemand.values()))
                        .orElse(VirtualDemand.NONE));
    }

    private static List<Mirror> mirrors(SettingValue item) throws ConfigException {
        Section entry = item.section(MIRROR_KEYS);
        String prefix = entry.read("prefix", RoutingSection::plainAffix).orElse(Mirror.DEFAULT_PREFIX);
        String postfix = entry.read("postfix", RoutingSection::plainAffix).orElse("");
        return entry.require("queue", SettingValue::patterns).stream()
                .map(queues -> new Mirror(queues, prefix, postfix))
                .toList();
    }

    private static String plainAffix(SettingValue value) throws ConfigException {
        SettingText text = value.text();
        if (!text.value().isEmpty() && text.asName().matches(".*([*>,]|://).*")) {
            throw text.mustBe("a part of a topic's name, with no wildcard");
        }
        return text.value();
    }

    private static List<VirtualTopic> virtualTopics(SettingValue list) throws ConfigException {
        if (list.isNull()) {
            return Routing.DEFAULT.virtualTopics();
        }
        List<VirtualTopic> topics = new ArrayList<>();
        for (SettingValue item : list.is("none") ? List.<SettingValue>of() : list.items()) {
            Section entry = item.section(VIRTUAL_TOPIC_KEYS);
            String prefix = entry.read("prefix", RoutingSection::affix).orElse(VirtualTopic.DEFAULT.prefix());
            String postfix = entry.read("postfix", RoutingSection::affix).orElse("");
            boolean selectorAware =
                    entry.read("selector-aware", SettingValue::isTrue).orElse(false);
            boolean remembers =
                    entry.read("remember-selectors", SettingValue::isTrue).orElse(false);
            if (remembers && !selectorAware) {
                entry.forbid("remember-selectors", "needs selector-aware: true");
            }
            for (DestinationPattern pattern : entry.require("topic", SettingValue::patterns)) {
                topics.add(new VirtualTopic(pattern, prefix, postfix, selectorAware, remembers));
            }
        }
        // Two files that both name a virtual topic must not get each message copied twice.
        return topics.stream().distinct().toList();
    }

    private static String affix(SettingValue value) throws ConfigException {
        SettingText text = value.text();
        if (!text.value().isEmpty() && text.asName().matches(".*([>,]|://).*")) {
            throw text.mustBe("a part of a queue's name, with no wildcard but *");
        }
        return text.value();
    }

    private static List<Composite> composites(SettingValue item) throws ConfigException {
        Section entry = item.section(COMPOSITE_KEYS);
        List<Composite.Target> targets = entry.require("to", to -> to.each(RoutingSection::target));
        if (targets.isEmpty()) {
            throw entry.placeOf("to").error("to is empty; list where the messages go");
        }
        boolean forwardOnly = entry.read("forward-only", SettingValue::isTrue).orElse(true);
        boolean keepsUnmatched =
                entry.read("keep-unmatched", SettingValue::isTrue).orElse(false);
        Composite.Keeps keeps = !forwardOnly
                ? Composite.Keeps.EVERYTHING
                : keepsUnmatched ? Composite.Keeps.UNMATCHED : Composite.Keeps.NOTHING;
        boolean needsRights = entry.read("target-rights", SettingValue::isTrue).orElse(true);
        Destination.Kind kind = entry.kind();
        return entry.readQueueOrTopic(SettingValue::patterns).stream()
                .map(pattern -> new Composite(new Destination(kind, pattern.toString()), targets, keeps, needsRights))
                .toList();
    }

    private static Composite.Target target(SettingValue value) throws ConfigException {
        if (!value.isSection()) {
            return new Composite.Target(value.text().asDestination(), null);
        }
        Section target = value.section(TARGET_KEYS);
        return new Composite.Target(
                target.readQueueOrTopic(SettingValue::text).asDestination(target.kind()),
                target.read("selector", RoutingSection::selector).orElse(null));
    }

    private static String selector(SettingValue value) throws ConfigException {
        String selector = value.text().value();
        try {
            new JmsSelectors().compile(selector);
        } catch (IllegalArgumentException e) {
            throw value.place().error(String.valueOf(e.getMessage()));
        }
        return selector;
    }
}
