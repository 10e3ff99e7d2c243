package io.waybill.config.xml;

import io.waybill.config.ConfigException;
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
import java.util.Set;

/** Turns the policy map into entries of {@code destinations}. */
final class PolicyEntries {

    private record Entry(Target target, Mapping keys) {}

    private PolicyEntries() {}

    static void translate(Element broker, boolean failsWhenFull, Mapping yaml) throws ConfigException {
        boolean removesIdle = broker.millis("schedulePeriodForDestinationPurge").isPresent();
        broker.applied("schedulePeriodForDestinationPurge", "switches remove-idle-after on");
        List<Entry> entries = new ArrayList<>();
        // The defaults come first, so that an entry for > wins over them.
        for (Element policy : broker.at("destinationPolicy/policyMap/defaultEntry/policyEntry")) {
            add(policy, DestinationNames.all(policy), removesIdle, entries);
        }
        for (Element map : broker.at("destinationPolicy/policyMap")) {
            for (String path : List.of("policyEntry", "policyEntries/policyEntry")) {
                for (Element policy : map.at(path)) {
                    add(policy, DestinationNames.targetsOf(policy), removesIdle, entries);
                }
            }
        }
        stopInheritance(entries, failsWhenFull);
        if (failsWhenFull) {
            for (Target all : DestinationNames.all(broker)) {
                Mapping keys = DestinationNames.entryFor(all, broker.place());
                keys.put("overflow", "fail");
                yaml.list("destinations").add(keys);
            }
        }
        for (Entry entry : entries) {
            if (entry.keys().values().size() > 1) {
                yaml.list("destinations").add(entry.keys());
            }
        }
    }

    private static void add(Element policy, List<Target> targets, boolean removesIdle, List<Entry> entries)
            throws ConfigException {
        for (Target target : targets) {
            Mapping keys = DestinationNames.entryFor(target, policy.place());
            PolicyEntry.translate(policy, target.kind(), removesIdle, keys);
            entries.add(new Entry(target, keys));
        }
    }

    /**
     * ActiveMQ takes the best entry whole, where entries here merge key by key. So each entry spells out the default
     * of every key that a broader one sets.
     */
    private static void stopInheritance(List<Entry> entries, boolean failsWhenFull) {
        Map<String, String> defaults = Map.ofEntries(
                Map.entry("memory-limit", "unlimited"),
                Map.entry("overflow", failsWhenFull ? "fail" : "block"),
                Map.entry("dead-letter", DeadLetterPolicy.DEFAULT.queue().name()),
                Map.entry("retain", "none"),
                Map.entry("pending-limit", "unlimited"),
                Map.entry("prioritized", "false"),
                Map.entry("replay", "false"),
                Map.entry("remove-idle-after", "none"));
        Comparator<Entry> broadestFirst =
                Comparator.comparing(entry -> entry.target().pattern(), DestinationPattern.BROADEST_FIRST);
        Map<String, Set<String>> setSoFar = new HashMap<>();
        for (Entry entry : entries.stream().sorted(broadestFirst).toList()) {
            Set<String> inherited = setSoFar.computeIfAbsent(entry.target().kind(), kind -> new LinkedHashSet<>());
            for (String key : inherited) {
                if (!entry.keys().has(key)) {
                    entry.keys().put(key, Objects.requireNonNull(defaults.get(key), key));
                }
            }
            inherited.addAll(entry.keys().values().keySet());
        }
    }
}
