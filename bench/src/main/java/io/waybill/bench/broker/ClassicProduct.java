package io.waybill.bench.broker;

import io.waybill.bench.broker.BrokerSetup.Feature;
import java.nio.file.Path;
import java.util.List;
import org.apache.activemq.ActiveMQConnectionMetaData;

/** ActiveMQ Classic, of the same version as the client. Its settings are in {@code TunedClassicMain}. */
public final class ClassicProduct implements BrokerProduct {
    @Override
    public String name() {
        return "Classic";
    }

    @Override
    public BrokerSetup relevantPartOf(BrokerSetup setup) {
        return new BrokerSetup(
                setup.heapMb(),
                false,
                setup.features(),
                setup.waybillConfig().filter(file -> setup.servesMqtt()),
                setup.site(),
                1);
    }

    @Override
    public ProcessBuilder install(BrokerSetup setup, Path folder, NodePorts ports, List<NodePorts> members) {
        ProcessBuilder command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                setup.heapOption(),
                "-cp",
                System.getProperty("java.class.path"),
                "TunedClassicMain",
                folder.resolve("data").toString(),
                Integer.toString(ports.openWire()));
        if (setup.has(Feature.STOMP)) {
            command.command().add(Integer.toString(ports.stomp()));
        }
        if (setup.has(Feature.TLS)) {
            command.command()
                    .addAll(
                            1,
                            List.of(
                                    "-Dtls.port=" + ports.tls(),
                                    "-Djavax.net.ssl.keyStore=" + new SelfSignedKeys(folder).file(),
                                    "-Djavax.net.ssl.keyStorePassword=" + SelfSignedKeys.PASSWORD));
        }
        command.command().add(1, "-Dscheduler=" + setup.has(Feature.SCHEDULER));
        command.command().add(1, "-Dadvisories=" + needsAdvisories(setup));
        if (setup.servesMqtt()) {
            command.command().add(1, "-Dscheme=auto");
        }
        setup.site().ifPresent(site -> {
            command.command().add(1, "-Dsite.name=" + site.name());
            site.bridgeUri().ifPresent(uri -> command.command().add(1, "-Dsite.bridge=" + uri));
        });
        return command;
    }

    @Override
    public String describe(BrokerSetup setup, Path folder, Path log) {
        return "Classic " + ActiveMQConnectionMetaData.PROVIDER_VERSION + ": `" + setup.heapOption()
                + "`, KahaDB syncing always, journal preallocated with zeros, concurrent store and dispatch on"
                + " queues, unbounded group map, pages of 3,000 for the backlog and the bridge, no JMX"
                + (needsAdvisories(setup) ? ", advisories for bridges and temporary queues" : " or advisories")
                + (setup.has(Feature.SCHEDULER) ? ", with the scheduler" : "");
    }

    /** A bridge learns of consumers from advisories. */
    private static boolean needsAdvisories(BrokerSetup setup) {
        return setup.site().isPresent() || setup.has(Feature.ADVISORIES);
    }
}
