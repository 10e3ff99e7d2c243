package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SettingText;
import io.waybill.config.tree.Mapping;
import io.waybill.config.tree.Sequence;
import java.util.List;

/** Turns the destination interceptors into {@code virtual-topics} and {@code composites}. */
final class VirtualDestinations {

    private VirtualDestinations() {}

    static void translate(Element broker, Mapping yaml) throws ConfigException {
        // As in ActiveMQ, any interceptor takes the place of the default virtual topic.
        boolean hasOwn = broker.children("destinationInterceptors").stream()
                .anyMatch(list -> !list.children().isEmpty());
        if (!broker.isTrue("useVirtualTopics", true) || hasOwn) {
            yaml.put("virtual-topics", "none");
        }
        broker.applied("useVirtualTopics", "virtual-topics");
        for (Element list : broker.at("destinationInterceptors/virtualDestinationInterceptor/virtualDestinations")) {
            for (Element topic : list.children("virtualTopic")) {
                virtualTopic(topic, yaml.list("virtual-topics").addMapping(topic.place()));
            }
            for (Element queue : list.children("compositeQueue")) {
                composite(queue, "queue", yaml.list("composites").addMapping(queue.place()));
            }
            for (Element topic : list.children("compositeTopic")) {
                composite(topic, "topic", yaml.list("composites").addMapping(topic.place()));
            }
        }
    }

    private static void virtualTopic(Element topic, Mapping keys) throws ConfigException {
        topic.applied("virtual-topics");
        keys.put("topic", ">");
        keys.put("topic", topic.take("name"));
        keys.put("prefix", topic.take("prefix"));
        keys.put("postfix", topic.take("postfix"));
        if (topic.isTrue("selectorAware", false)) {
            keys.put("selector-aware", "true");
        }
    }

    private static void composite(Element composite, String kind, Mapping keys) throws ConfigException {
        composite.applied("composites");
        keys.put(kind, composite.require("name"));
        boolean forwardOnly = composite.isTrue("forwardOnly", true);
        if (!forwardOnly) {
            keys.put("forward-only", "false");
        }
        if (composite.isTrue("sendWhenNotMatched", false) && forwardOnly) {
            composite.refused(
                    "sendWhenNotMatched", "a message that no filter matches would be lost; use forwardOnly=\"false\"");
        }
        Sequence to = new Sequence(composite.place());
        keys.put("to", to);
        for (Element list : composite.children("forwardTo")) {
            for (Element target : list.children()) {
                if (target.name().equals("filteredDestination")) {
                    filtered(target, to);
                } else if (DestinationNames.KINDS.contains(target.name())) {
                    DestinationNames.of(target).forEach(to::add);
                } else {
                    target.refused(UnusedSettings.HOLDS_MESSAGES);
                }
            }
        }
    }

    private static void filtered(Element filter, Sequence to) throws ConfigException {
        SettingText selector = filter.require("selector");
        List<DestinationNames.Target> targets = DestinationNames.targetsOf(filter);
        if (targets.isEmpty()) {
            filter.refused("it names no queue or topic, so what it selects would be lost");
        }
        for (DestinationNames.Target target : targets) {
            Mapping keys = DestinationNames.entryFor(target, filter.place());
            keys.put("selector", selector);
            to.add(keys);
        }
    }
}
