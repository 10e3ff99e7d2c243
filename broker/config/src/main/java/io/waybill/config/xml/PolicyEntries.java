package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SettingText;
import io.waybill.config.tree.Mapping;
import io.waybill.config.xml.DestinationNames.Target;
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DestinationPattern;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Turns the policy map into entries of {@code destinations}. */
final class PolicyEntries {

    private record Entry(Target target, Mapping keys) {}

    private PolicyEntries() {}

    /** {@code forAll} has the keys that hold for every destination, unless its entry sets them. */
    static void translate(Element broker, Map<String, String> forAll, Mapping yaml) throws ConfigException {
        boolean removesIdle = broker.millis("schedulePeriodForDestinationPurge").isPresent();
        broker.applied("schedulePeriodForDestinationPurge", "switches remove-idle-after on");
        removeOffline(broker, yaml);
        List<Entry> entries = new ArrayList<>();
        List<Element> written = new ArrayList<>();
        for (Element map : broker.at("destinationPolicy/policyMap")) {
            written.addAll(map.at("policyEntry"));
            written.addAll(map.at("policyEntries/policyEntry"));
        }
        for (EntryOverlaps.MapEntry each :
                EntryOverlaps.entriesOf(broker.at("destinationPolicy/policyMap/defaultEntry/policyEntry"), written)) {
            Mapping keys =
                    DestinationNames.entryFor(each.target(), each.element().place());
            PolicyEntry.translate(each.element(), each.target().kind(), removesIdle, keys);
            entries.add(new Entry(each.target(), keys));
        }
        stopInheritance(entries, forAll);
        if (!forAll.isEmpty()) {
            for (Target all : DestinationNames.all(broker)) {
                Mapping keys = DestinationNames.entryFor(all, broker.place());
                forAll.forEach(keys::put);
                yaml.list("destinations").add(keys);
            }
        }
        discardDeadLetters(broker, entries);
        for (Entry entry : entries) {
            if (entry.keys().values().size() > 1) {
                yaml.list("destinations").add(entry.keys());
            }
        }
    }

    private static void removeOffline(Element broker, Mapping yaml) throws ConfigException {
        String timeout = "offlineDurableSubscriberTimeout";
        String period = "offlineDurableSubscriberTaskSchedule";
        Optional<SettingText> limit = broker.millis(timeout);
        if (limit.isPresent() && (!broker.sets(period) || broker.millis(period).isPresent())) {
            Mapping everyTopic = yaml.list("destinations").addMapping(broker.place());
            everyTopic.put("topic", ">");
            everyTopic.put("remove-offline-after", limit);
        }
        broker.applied(timeout, "remove-offline-after");
        broker.notNeeded(period, "a subscription is deleted when its time is up, without a sweep");
    }

    /** The plugin overrules every entry's strategy. */
    private static void discardDeadLetters(Element broker, List<Entry> entries) throws ConfigException {
        for (Element plugin : broker.at("plugins/discardingDLQBrokerPlugin")) {
            if (!plugin.isTrue("dropAll", true)) {
                plugin.unsupported(
                        "only dropAll is applied; the key dead-letter can discard those of chosen destinations");
                continue;
            }
            plugin.applied("dead-letter");
            plugin.attributeNames().stream()
                    .filter(name -> name.matches("dropOnly|dropTemporary.*|reportInterval"))
                    .forEach(name -> plugin.notNeeded(name, "every dead letter is discarded, and traced"));
            Stream<Mapping> own = entries.stream().map(Entry::keys).filter(keys -> keys.has("dead-letter"));
            own.forEach(keys -> keys.mapping("dead-letter", plugin.place()).put("discard", "true"));
            for (Target all : DestinationNames.all(plugin)) {
                Mapping keys = DestinationNames.entryFor(all, plugin.place());
                keys.mapping("dead-letter", plugin.place()).put("discard", "true");
                entries.add(new Entry(all, keys));
            }
        }
    }

    /**
     * ActiveMQ takes the best entry whole, where entries here merge key by key. So each entry spells out the default
     * of every key that a broader one sets.
     */
    private static void stopInheritance(List<Entry> entries, Map<String, String> forAll) {
        Map<String, String> defaults = Map.ofEntries(
                Map.entry("memory-limit", "unlimited"),
                Map.entry("overflow", "block"),
                Map.entry("overflow-timeout", "none"),
                Map.entry("dead-letter", DeadLetterPolicy.DEFAULT.queue().name()),
                Map.entry("retain", "none"),
                Map.entry("pending-limit", "unlimited"),
                Map.entry("prioritized", "false"),
                Map.entry("replay", "false"),
                Map.entry("prefetch", "none"),
                Map.entry("durable-prefetch", "none"),
                Map.entry("exclusive", "false"),
                Map.entry("dispatch-after", "none"),
                Map.entry("ack-timeout", "none"),
                Map.entry("ack-timeout-for", "oldest-message"),
                Map.entry("remove-idle-after", "none"));
        Comparator<Entry> broadestFirst =
                Comparator.comparing(entry -> entry.target().pattern(), DestinationPattern.BROADEST_FIRST);
        Map<String, Set<String>> setSoFar = new HashMap<>();
        for (Entry entry : entries.stream().sorted(broadestFirst).toList()) {
            Set<String> inherited = setSoFar.computeIfAbsent(entry.target().kind(), kind -> new LinkedHashSet<>());
            for (String key : inherited) {
                if (!entry.keys().has(key)) {
                    entry.keys().put(key, forAll.getOrDefault(key, Objects.requireNonNull(defaults.get(key), key)));
                }
            }
            inherited.addAll(entry.keys().values().keySet());
        }
    }
}
