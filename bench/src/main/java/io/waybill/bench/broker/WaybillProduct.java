package io.waybill.bench.broker;

import io.waybill.bench.broker.BrokerSetup.Feature;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Waybill from this checkout, started as a user would start it. */
public final class WaybillProduct implements BrokerProduct {
    public static final String NAME = "Waybill";

    private final String name;
    private final Path launcher;
    private final String extraJavaOptions;

    public WaybillProduct(Path checkout, String extraJavaOptions) {
        this(NAME, checkout, extraJavaOptions);
    }

    /** Another checkout, such as an earlier release's, which takes part as a peer. */
    public static WaybillProduct baseline(Path checkout) {
        return new WaybillProduct("Baseline", checkout.toAbsolutePath(), "");
    }

    private WaybillProduct(String name, Path checkout, String extraJavaOptions) {
        this.name = name;
        this.launcher = checkout.resolve("waybill");
        this.extraJavaOptions = extraJavaOptions;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public BrokerSetup relevantPartOf(BrokerSetup setup) {
        Set<Feature> notByDefault = setup.has(Feature.TLS) ? Set.of(Feature.TLS) : Set.of();
        return new BrokerSetup(setup.heapMb(), false, notByDefault, setup.waybillConfig(), setup.site(), setup.nodes());
    }

    @Override
    public ProcessBuilder install(BrokerSetup setup, Path folder, NodePorts ports, List<NodePorts> members)
            throws IOException, InterruptedException {
        // The launcher builds a stale checkout, which must not count as start-up time.
        ExternalCommand.run(launcher.toString(), "--version");

        List<String> words = new ArrayList<>(List.of(launcher.toString(), "serve"));
        setup.waybillConfig()
                .ifPresent(file -> words.addAll(
                        List.of("--config", launcher.resolveSibling(file).toString())));
        if (setup.site().isPresent()) {
            BrokerSetup.Site site = setup.site().get();
            String network = site.bridgeUri()
                    .map(uri -> "network: [{name: bench, uri: '" + uri + "', duplex: "
                            + !site.homes().isEmpty() + "}]\n")
                    .orElse("");
            String homes = site.homes().isEmpty() ? "" : "destinations: [{queue: '>', home: " + site.homes() + "}]\n";
            Path file = Files.writeString(folder.resolve("site.yaml"), "name: " + site.name() + "\n" + network + homes);
            words.addAll(List.of("--config", file.toString()));
        }
        if (setup.has(Feature.TLS)) {
            Path file = Files.writeString(folder.resolve("tls.yaml"), """
                    listeners: ["tcp://127.0.0.1", "stomp://127.0.0.1", "ssl://127.0.0.1:%d"]
                    tls: {key-store: %s, key-store-password: %s}
                    """.formatted(
                            ports.tls(), new SelfSignedKeys(folder).file().getFileName(), SelfSignedKeys.PASSWORD));
            words.addAll(List.of("--config", file.toString()));
        }
        if (members.size() > 1) {
            Path file = Files.writeString(folder.resolve("node.yaml"), membership(ports, members));
            words.addAll(List.of("--config", file.toString()));
        }
        words.addAll(List.of("--data", folder.resolve("data").toString()));
        words.addAll(List.of("--openwire-port", Integer.toString(ports.openWire())));
        words.addAll(List.of("--stomp-port", Integer.toString(ports.stomp())));
        words.addAll(List.of("--http-port", Integer.toString(ports.http())));
        ProcessBuilder command = new ProcessBuilder(words);
        command.environment().put("JAVA_OPTS", javaOptions(setup));
        return command;
    }

    @Override
    public String describe(BrokerSetup setup, Path folder, Path log) {
        return name + (setup.nodes() == 1 ? ": `" : " on " + setup.nodes() + " nodes, each: `")
                + javaOptions(setup) + "`, "
                + setup.waybillConfig()
                        .map(file -> "with " + file.getFileName())
                        .orElse("default settings");
    }

    private static String membership(NodePorts own, List<NodePorts> members) {
        StringJoiner addresses = new StringJoiner(", ", "{", "}");
        for (int index = 0; index < members.size(); index++) {
            addresses.add(NodePorts.nodeName(index) + ": '127.0.0.1:"
                    + members.get(index).cluster() + "'");
        }
        return "name: bench\ncluster: {node: " + NodePorts.nodeName(members.indexOf(own)) + ", members: " + addresses
                + "}\n";
    }

    private String javaOptions(BrokerSetup setup) {
        return (setup.heapOption() + " " + extraJavaOptions).strip();
    }
}
