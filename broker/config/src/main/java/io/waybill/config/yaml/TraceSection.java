package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.core.policy.TracePolicy;
import java.util.List;

/** The value of {@code trace}. */
final class TraceSection {

    private static final List<String> KEYS = List.of("enabled", "max-age", "max-size", "search", "log");
    private static final List<String> ALWAYS_SEARCHABLE = List.of("id", "correlation-id", "group");
    private static final int MAX_SEARCHABLE = 16;
    private static final long MIN_BYTES = 1 << 20;

    private TraceSection() {}

    static TracePolicy read(Section top, TracePolicy defaults) throws ConfigException {
        Section section = top.section("trace", KEYS);
        return new TracePolicy(
                section.read("enabled", SettingValue::isTrue).orElse(defaults.enabled()),
                section.read("max-age", SettingValue::millis).orElse(defaults.maxAgeMs()),
                section.read("max-size", TraceSection::size).orElse(defaults.maxBytes()),
                section.read("search", TraceSection::properties).orElse(defaults.search()),
                section.read("log", log -> log.path().toString()).orElse(defaults.log()));
    }

    private static long size(SettingValue value) throws ConfigException {
        long bytes = value.text().asBytes();
        if (bytes < MIN_BYTES) {
            throw value.text().mustBe("at least 1mb");
        }
        return bytes;
    }

    private static List<String> properties(SettingValue list) throws ConfigException {
        List<String> names = list.each(item -> {
            if (ALWAYS_SEARCHABLE.contains(item.name())) {
                throw item.place().error("'" + item.name() + "' is always searchable; list only message properties");
            }
            return item.name();
        });
        if (names.size() > MAX_SEARCHABLE) {
            throw list.place().error("search may name at most " + MAX_SEARCHABLE + " properties");
        }
        return names.stream().distinct().toList();
    }
}
