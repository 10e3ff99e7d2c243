package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.ListenerConfig;
import io.waybill.config.Protocol;
import io.waybill.config.settings.AddressUri;
import io.waybill.config.settings.ConfigBuilder;
import io.waybill.config.settings.DestinationRule;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SourceLine;
import io.waybill.config.tree.Mapping;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The top level of waybill.yaml. */
public final class WaybillYaml {

    private static final List<String> KEYS = List.of(
            "name",
            "data",
            "listeners",
            "http",
            "tls",
            "limits",
            "destinations",
            "create",
            "virtual-topics",
            "composites",
            "scheduler",
            "advisories",
            "time-stamping",
            "network",
            "statistics",
            "jmx",
            "security",
            "flows",
            "trace",
            "cluster");
    private static final List<String> LIMIT_KEYS = List.of("memory", "disk");

    private WaybillYaml() {}

    /** Checks no more than the syntax and the top-level keys, since a later file may complete this one. */
    public static Mapping parse(Path file, byte[] content, ConfigBuilder settings) throws ConfigException {
        Optional<SettingValue> document = YamlDocument.parse(file, content);
        if (document.isEmpty()) {
            SourceLine start = new SourceLine(file, 1);
            settings.warn(start, "the file holds no settings");
            return new Mapping(start);
        }
        document.get().section(KEYS);
        return (Mapping) document.get().node();
    }

    /** Reads the merged files. */
    public static void read(Mapping merged, ConfigBuilder settings) throws ConfigException {
        Section top = new SettingValue("the file", merged).section(KEYS);
        top.read("name", value -> value.text().asName()).ifPresent(settings::name);
        top.read("data", SettingValue::path).ifPresent(settings::dataDirectory);
        top.read("listeners", WaybillYaml::listeners).ifPresent(settings::listeners);
        Optional<SettingText> http = top.read("http", SettingValue::text);
        if (http.isPresent()) {
            readHttp(http.get(), settings);
        }
        settings.tls(TlsSection.read(top));
        settings.monitoring(MonitoringSection.read(top));
        Optional<Section> limits = top.read("limits", value -> value.section(LIMIT_KEYS));
        if (limits.isPresent()) {
            limits.get().read("memory", WaybillYaml::memoryBytes).ifPresent(settings::memoryBytes);
            limits.get().read("disk", SettingValue::limitBytes).ifPresent(settings::diskBytes);
        }
        top.read("trace", value -> TraceSection.read(value, settings.trace())).ifPresent(settings::trace);
        top.read("security", value -> SecuritySection.read(value, settings)).ifPresent(settings::security);
        top.read("network", NetworkSection::read).ifPresent(settings::network);
        top.read("cluster", value -> ClusterSection.read(value, settings)).ifPresent(settings::cluster);
        settings.broker(BrokerSection.read(top));
        readDestinations(top, settings);
        settings.flows(FlowsSection.read(top));
        FlowsSection.checkForLoops(top, settings.policies());
    }

    private static void readDestinations(Section top, ConfigBuilder settings) throws ConfigException {
        for (SettingValue entry : top.read("destinations", SettingValue::items).orElse(List.of())) {
            for (DestinationRule rule : DestinationEntry.read(entry)) {
                if (!Normalizer.isNormalized(rule.pattern().toString(), Normalizer.Form.NFC)) {
                    settings.warn(
                            entry.place(),
                            rule.pattern()
                                    + " spells an accent as a character of its own, so it matches only clients that do too");
                }
                settings.add(rule);
            }
        }
    }

    private static long memoryBytes(SettingValue value) throws ConfigException {
        SettingText size = value.text();
        if (!size.value().endsWith("%")) {
            return size.asBytes();
        }
        if (!size.value().matches("[1-9]\\d? ?%")) {
            throw size.mustBe("from 1% to 99% of the heap, or a size");
        }
        return Runtime.getRuntime().maxMemory()
                / 100
                * Integer.parseInt(size.value().replaceAll("\\D", ""));
    }

    private static List<ListenerConfig> listeners(SettingValue list) throws ConfigException {
        if (list.is("none")) {
            return List.of();
        }
        List<ListenerConfig> listeners = new ArrayList<>();
        for (SettingValue item : list.items()) {
            ListenerConfig listener = listener(item.text());
            if (listener.port() != 0 && listeners.stream().anyMatch(earlier -> sameSocket(earlier, listener))) {
                throw item.place().error("two listeners use " + listener.host() + ":" + listener.port());
            }
            listeners.add(listener);
        }
        if (listeners.isEmpty()) {
            throw list.place().error("listeners is empty; list at least one, or leave the key out for the defaults");
        }
        return listeners;
    }

    private static boolean sameSocket(ListenerConfig one, ListenerConfig other) {
        return one.port() == other.port() && one.host().equals(other.host());
    }

    private static ListenerConfig listener(SettingText text) throws ConfigException {
        String scheme = AddressUri.schemeOf(text).orElse("");
        Protocol protocol = AddressUri.protocolOf(scheme)
                .orElseThrow(
                        () -> text.mustBe(
                                "tcp://HOST:PORT, stomp://HOST:PORT or ws://HOST:PORT, or with TLS ssl://, stomp+ssl:// or wss://"));
        AddressUri uri = AddressUri.parse(text);
        for (SettingText option : uri.options()) {
            if (AddressUri.knownName(option).isEmpty()) {
                throw text.place()
                        .error("unknown listener option '" + option.setting() + "'; the options are "
                                + String.join(", ", AddressUri.OPTIONS));
            }
        }
        return uri.toListener(protocol);
    }

    private static void readHttp(SettingText text, ConfigBuilder settings) throws ConfigException {
        String scheme = AddressUri.schemeOf(text).orElse("http");
        if (!scheme.equals("http") && !scheme.equals("https")) {
            throw text.mustBe("http://HOST:PORT or https://HOST:PORT");
        }
        // A lone number is a port, though it would also parse as a host.
        String address = text.value().matches("-?\\d+") ? "127.0.0.1:" + text.value() : text.value();
        String uri = address.contains("://") ? address : "http://" + address;
        settings.http(AddressUri.parse(new SettingText(text.place(), text.setting(), uri))
                .toHttpAddress());
    }
}
