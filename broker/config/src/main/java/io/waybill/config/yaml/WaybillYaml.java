package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.HttpAddress;
import io.waybill.config.ListenerConfig;
import io.waybill.config.Protocol;
import io.waybill.config.settings.AddressUri;
import io.waybill.config.settings.ConfigBuilder;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SourceLine;
import io.waybill.config.tree.Mapping;
import io.waybill.core.policy.BrokerPolicy;
import io.waybill.core.policy.DestinationPattern;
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
            "persistent",
            "listeners",
            "http",
            "tls",
            "limits",
            "destinations",
            "create",
            "virtual-topics",
            "composites",
            "mirrors",
            "virtual-demand",
            "scheduler",
            "advisories",
            "time-stamping",
            "delivery-mode",
            "network",
            "statistics",
            "jmx",
            "security",
            "flows",
            "placeholders",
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
        settings.name = top.read("name", SettingValue::name).orElse(settings.name);
        settings.dataDirectory = top.read("data", SettingValue::path).orElse(settings.dataDirectory);
        settings.persistent = top.read("persistent", SettingValue::isTrue).orElse(true);
        if (!settings.persistent) {
            top.forbid("cluster", "cannot be combined with persistent: false, since its nodes replicate their stores");
            settings.fitTraceToMemory();
        }
        settings.listeners = top.read("listeners", WaybillYaml::listeners).orElse(settings.listeners);
        settings.http = top.read("http", WaybillYaml::http).orElse(settings.http);
        settings.tls = TlsSection.read(top);
        settings.monitoring = MonitoringSection.read(top);
        Section limits = top.section("limits", LIMIT_KEYS);
        settings.memoryBytes = limits.read("memory", WaybillYaml::memoryBytes).orElse(settings.memoryBytes);
        settings.diskBytes = limits.read("disk", SettingValue::limitBytes).orElse(settings.diskBytes);
        settings.trace = TraceSection.read(top, settings.trace);
        settings.otlp = TraceSection.otlp(top);
        settings.security = top.read("security", value -> SecuritySection.read(value, settings))
                .orElse(settings.security);
        settings.network = top.read("network", NetworkSection::read).orElse(settings.network);
        settings.cluster = top.read("cluster", value -> ClusterSection.read(value, settings))
                .orElse(null);
        BrokerPolicy broker = BrokerSection.read(top);
        List<DestinationEntry> destinations = top.each("destinations", DestinationEntry::read);
        destinations.forEach(entry -> warnOfAccents(entry, settings));
        settings.policies = new EntryPolicies(destinations, broker);
        settings.flows = FlowsSection.read(top, destinations);
        FlowsSection.checkForLoops(destinations, settings.policies);
        EnvironmentVariables.warnOfUnexpanded(merged, settings);
    }

    private static void warnOfAccents(DestinationEntry entry, ConfigBuilder settings) {
        for (DestinationPattern pattern : entry.patterns()) {
            if (!Normalizer.isNormalized(pattern.toString(), Normalizer.Form.NFC)) {
                settings.warn(
                        entry.section().whole().place(),
                        pattern
                                + " spells an accent as a character of its own, so it matches only clients that do too");
            }
        }
    }

    private static long memoryBytes(SettingValue value) throws ConfigException {
        SettingText size = value.expanded();
        if (!size.value().endsWith("%")) {
            return size.asBytes();
        }
        if (!size.value().matches("[1-9]\\d? ?%")) {
            throw size.mustBe("from 1% to 99% of the heap, or a size");
        }
        return ConfigBuilder.MAX_HEAP_BYTES
                / 100
                * Integer.parseInt(size.value().replaceAll("\\D", ""));
    }

    private static List<ListenerConfig> listeners(SettingValue list) throws ConfigException {
        if (list.is("none")) {
            return List.of();
        }
        List<ListenerConfig> listeners = new ArrayList<>();
        for (SettingValue item : list.items()) {
            ListenerConfig listener = listener(item.expanded());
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
                                "tcp://HOST:PORT, stomp://HOST:PORT, amqp://HOST:PORT, mqtt://HOST:PORT, auto://HOST:PORT"
                                        + " or ws://HOST:PORT, or with TLS ssl://, stomp+ssl://, amqp+ssl://, mqtt+ssl://, auto+ssl:// or wss://"));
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

    static HttpAddress http(SettingValue value) throws ConfigException {
        SettingText text = value.expanded();
        String scheme = AddressUri.schemeOf(text).orElse("http");
        if (!scheme.equals("http") && !scheme.equals("https")) {
            throw text.mustBe("http://HOST:PORT or https://HOST:PORT");
        }
        // A lone number is a port, though it would also parse as a host.
        String address = text.value().matches("-?\\d+") ? "127.0.0.1:" + text.value() : text.value();
        String uri = address.contains("://") ? address : "http://" + address;
        return AddressUri.parse(text.with(uri)).toHttpAddress();
    }
}
