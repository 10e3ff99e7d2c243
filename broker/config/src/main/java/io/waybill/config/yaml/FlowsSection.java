package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.FlowSettings;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SourceLine;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.Policies;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The key {@code flows}, and what the entries of {@code destinations} say of mediations and routing paths. */
final class FlowsSection {
    static final List<String> SOURCE_KEYS = List.of("path", "user");

    private FlowsSection() {}

    static FlowSettings read(Section top) throws ConfigException {
        List<SourceLine> mentions = new ArrayList<>();
        List<FlowSettings.Source> sources = new ArrayList<>();
        for (SettingValue item : top.read("flows", SettingValue::items).orElse(List.of())) {
            sources.add(source(item));
            mentions.add(item.place());
        }
        Map<String, List<String>> mediations = new HashMap<>();
        for (SettingValue item : top.read("destinations", SettingValue::items).orElse(List.of())) {
            Section entry = item.section(DestinationEntry.KEYS);
            Optional<String> name =
                    entry.read("mediation", SettingValue::nameOrNone).flatMap(named -> named);
            if (name.isPresent()) {
                mentions.add(item.place());
                for (DestinationPattern pattern : entry.readQueueOrTopic(SettingValue::patterns)) {
                    mediations
                            .computeIfAbsent(name.get(), first -> new ArrayList<>())
                            .add(new Destination(entry.kind(), pattern.toString()).toString());
                }
            }
        }
        return mentions.isEmpty()
                ? FlowSettings.NONE
                : new FlowSettings(sources, mediations, mentions.get(0).folder());
    }

    static List<Destination> forward(SettingValue value) throws ConfigException {
        List<Destination> path = new ArrayList<>();
        for (SettingText hop : value.is("none") ? List.<SettingText>of() : value.names()) {
            path.add(hop.asDestination());
        }
        return path;
    }

    /** A loop has to pass through a destination that some path names, so it is enough to follow those. */
    static void checkForLoops(Section top, Policies policies) throws ConfigException {
        for (SettingValue item : top.read("destinations", SettingValue::items).orElse(List.of())) {
            Section entry = item.section(DestinationEntry.KEYS);
            List<Destination> path =
                    entry.read("forward", FlowsSection::forward).orElse(List.of());
            for (Destination hop : path) {
                follow(List.of(hop), policies, entry);
            }
            follow(path, policies, entry);
        }
    }

    /** A path goes on along the path of the destination that it ends on. */
    private static void follow(List<Destination> first, Policies policies, Section entry) throws ConfigException {
        List<Destination> passed = new ArrayList<>();
        for (List<Destination> leg = first;
                !leg.isEmpty();
                leg = policies.of(passed.get(passed.size() - 1)).route().forward()) {
            for (Destination hop : leg) {
                int before = passed.indexOf(hop);
                passed.add(hop);
                if (before >= 0) {
                    throw entry.placeOf("forward")
                            .error("forward makes a loop: "
                                    + passed.subList(before, passed.size()).stream()
                                            .map(Destination::toString)
                                            .collect(Collectors.joining(" -> ")));
                }
            }
        }
    }

    private static FlowSettings.Source source(SettingValue item) throws ConfigException {
        if (!item.isSection()) {
            return new FlowSettings.Source(existing(item), null);
        }
        Section source = item.section(SOURCE_KEYS);
        return new FlowSettings.Source(
                source.require("path", FlowsSection::existing),
                source.read("user", value -> value.text().asName()).orElse(null));
    }

    private static Path existing(SettingValue value) throws ConfigException {
        Path path = value.path().normalize();
        if (!Files.exists(path)) {
            throw value.place().error("flows names " + path + ", and there is no such file or folder");
        }
        return path;
    }
}
