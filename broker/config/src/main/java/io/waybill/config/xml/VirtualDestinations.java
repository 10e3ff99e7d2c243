package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SettingText;
import io.waybill.config.tree.Mapping;
import io.waybill.config.tree.Sequence;
import java.util.List;

/** Turns the destination interceptors into {@code virtual-topics}, {@code composites} and {@code mirrors}. */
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
        mirrors(broker, hasOwn, yaml);
        demand(broker, yaml);
        List<Element> caches = broker.at("plugins/virtualSelectorCacheBrokerPlugin");
        for (Element cache : caches) {
            cache.applied("remember-selectors");
            cache.notNeeded("persistFile", "selectors are kept in the store; this file is not read");
        }
        for (Element list : broker.at("destinationInterceptors/virtualDestinationInterceptor/virtualDestinations")) {
            for (Element topic : list.children("virtualTopic")) {
                virtualTopic(
                        topic, !caches.isEmpty(), yaml.list("virtual-topics").addMapping(topic.place()));
            }
            for (Element queue : list.children("compositeQueue")) {
                composite(queue, "queue", yaml.list("composites").addMapping(queue.place()));
            }
            for (Element topic : list.children("compositeTopic")) {
                composite(topic, "topic", yaml.list("composites").addMapping(topic.place()));
            }
        }
    }

    private static void demand(Element broker, Mapping yaml) throws ConfigException {
        boolean ofConsumers = broker.isTrue("useVirtualDestSubs", false);
        boolean ofQueues = broker.isTrue("useVirtualDestSubsOnCreation", false);
        if (ofConsumers) {
            yaml.put("virtual-demand", ofQueues ? "queues" : "consumers");
            broker.applied("useVirtualDestSubsOnCreation", "virtual-demand");
        } else {
            broker.notNeeded(
                    "useVirtualDestSubsOnCreation", "it does nothing, in ActiveMQ too, without useVirtualDestSubs");
        }
        broker.applied("useVirtualDestSubs", "virtual-demand");
    }

    private static void mirrors(Element broker, boolean hasOwnInterceptors, Mapping yaml) throws ConfigException {
        if (hasOwnInterceptors) {
            broker.notNeeded("useMirroredQueues", "it does nothing, in ActiveMQ too, beside <destinationInterceptors>");
        } else if (broker.isTrue("useMirroredQueues", false)) {
            yaml.list("mirrors").addMapping(broker.place()).put("queue", ">");
            broker.applied("useMirroredQueues", "mirrors");
        }
        for (Element mirror : broker.at("destinationInterceptors/mirroredQueue")) {
            mirror.applied("mirrors");
            Mapping keys = yaml.list("mirrors").addMapping(mirror.place());
            keys.put("queue", ">");
            keys.put("prefix", mirror.take("prefix"));
            keys.put("postfix", mirror.take("postfix"));
        }
    }

    private static void virtualTopic(Element topic, boolean remembersSelectors, Mapping keys) throws ConfigException {
        topic.applied("virtual-topics");
        keys.put("topic", ">");
        keys.put("topic", topic.take("name"));
        keys.put("prefix", topic.take("prefix"));
        keys.put("postfix", topic.take("postfix"));
        if (topic.isTrue("selectorAware", false)) {
            keys.put("selector-aware", "true");
            if (remembersSelectors) {
                keys.put("remember-selectors", "true");
            }
        }
    }

    private static void composite(Element composite, String kind, Mapping keys) throws ConfigException {
        composite.applied("composites");
        keys.put(kind, composite.require("name"));
        boolean forwardOnly = composite.isTrue("forwardOnly", true);
        if (composite.isTrue("sendWhenNotMatched", false)) {
            keys.put("keep-unmatched", "true");
            composite.applied("sendWhenNotMatched", "keep-unmatched");
            composite.notNeeded("forwardOnly", "it does nothing, in ActiveMQ too, beside sendWhenNotMatched");
        } else if (!forwardOnly) {
            keys.put("forward-only", "false");
        }
        // ActiveMQ asks only for the right to write to the composite itself.
        keys.put("target-rights", "false");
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
