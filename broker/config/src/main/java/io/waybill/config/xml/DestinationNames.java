package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SettingVerdict;
import io.waybill.config.settings.SourceLine;
import io.waybill.config.tree.Mapping;
import io.waybill.core.policy.DestinationPattern;
import java.util.ArrayList;
import java.util.List;

/** Reads the ways in which activemq.xml names queues and topics. */
final class DestinationNames {

    static final List<String> KINDS = List.of("queue", "topic");

    /** @param kind queue or topic */
    record Target(String kind, SettingText name, DestinationPattern pattern) {}

    private DestinationNames() {}

    /** What a {@code <queue>} or a {@code <topic>} names, as waybill.yaml spells it. Nothing for another element. */
    static List<SettingText> of(Element destination) throws ConfigException {
        if (!KINDS.contains(destination.name())) {
            return List.of();
        }
        SettingText names = destination.require(
                destination.sets("name") && !destination.sets("physicalName") ? "name" : "physicalName");
        if (names.value().contains("?")) {
            destination.unsupported("physicalName", "the options after ? are left out");
        }
        return names.with(names.value().replaceFirst("\\?.*", "")).split().stream()
                .map(name -> destination.name().equals("topic") && !name.value().contains("://")
                        ? name.with("topic://" + name.value())
                        : name)
                .toList();
    }

    /** What an entry of one of ActiveMQ's destination maps is for. If that is nothing, the entry has its verdict. */
    static List<Target> targetsOf(Element entry) throws ConfigException {
        List<SettingText> names = new ArrayList<>();
        for (String kind : KINDS) {
            entry.take(kind).stream()
                    .flatMap(list -> list.split().stream())
                    .forEach(name ->
                            names.add(name.value().contains("://") ? name : name.with(kind + "://" + name.value())));
        }
        for (Element wrapper : entry.children("destination")) {
            for (Element destination : wrapper.children()) {
                names.addAll(of(destination));
            }
        }
        List<Target> targets = new ArrayList<>();
        for (SettingText name : names) {
            SettingText pattern = name.with(name.value().replaceFirst("^(queue|topic)://", ""));
            try {
                targets.add(new Target(
                        name.value().startsWith("topic://") ? "topic" : "queue", pattern, pattern.asPattern()));
            } catch (ConfigException e) {
                entry.remark(name.place(), SettingVerdict.UNSUPPORTED, "'" + pattern.value() + "'", e.reason());
            }
        }
        if (targets.isEmpty()) {
            entry.unsupported("it names no queue or topic that it can apply to, so it is left out");
        }
        return targets;
    }

    /** What a map's {@code <defaultEntry>} is for. */
    static List<Target> all(Element entry) {
        return KINDS.stream()
                .map(kind -> new Target(kind, new SettingText(entry.place(), kind, ">"), DestinationPattern.parse(">")))
                .toList();
    }

    static Mapping entryFor(Target target, SourceLine place) {
        Mapping entry = new Mapping(place);
        entry.put(target.kind(), target.name());
        return entry;
    }
}
