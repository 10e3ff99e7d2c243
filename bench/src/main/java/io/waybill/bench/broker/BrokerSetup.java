package io.waybill.bench.broker;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a workload asks of a broker process. Workloads whose setups come to the same share one warmed process.
 *
 * @param favoursLatency whether one sync's delay matters more than the rate of many
 * @param features what it must offer besides OpenWire on a plain port
 * @param waybillConfig a file in the checkout for {@code --config}; without one it runs on its defaults
 * @param nodes how many processes replicate it; ActiveMQ always has one
 */
public record BrokerSetup(
        int heapMb,
        boolean favoursLatency,
        Set<Feature> features,
        Optional<Path> waybillConfig,
        Optional<Site> site,
        int nodes) {

    /** What some broker offers only when it is set up for it. */
    public enum Feature {
        STOMP,
        TLS,
        SCHEDULER,
        VIRTUAL_TOPICS,
        /** A default client sends to another's temporary queue only once an advisory has told it of that queue. */
        ADVISORIES
    }

    /**
     * A broker's place in a network.
     *
     * @param bridgesTo the OpenWire ports of the brokers that it forwards to
     * @param homes those of every queue, with which its bridges are duplex; only Waybill has any
     */
    public record Site(String name, List<Integer> bridgesTo, List<String> homes) {

        Optional<String> bridgeUri() {
            return bridgesTo.isEmpty()
                    ? Optional.empty()
                    : Optional.of(bridgesTo.stream()
                            .map(port -> "tcp://127.0.0.1:" + port)
                            .collect(Collectors.joining(",", "static:(", ")")));
        }
    }

    public static final BrokerSetup STANDARD = new BrokerSetup(1_024, false, Set.of(), Optional.empty());
    public static final BrokerSetup LOW_LATENCY = new BrokerSetup(1_024, true, Set.of(), Optional.empty());
    public static final BrokerSetup STOMP = new BrokerSetup(1_024, false, Set.of(Feature.STOMP), Optional.empty());
    public static final BrokerSetup AMQP =
            new BrokerSetup(1_024, false, Set.of(), Optional.of(Path.of("bench/amqp.yaml")));
    public static final BrokerSetup MQTT =
            new BrokerSetup(1_024, false, Set.of(), Optional.of(Path.of("bench/mqtt.yaml")));
    public static final BrokerSetup FLOWS =
            new BrokerSetup(1_024, false, Set.of(), Optional.of(Path.of("bench/flows.yaml")));
    public static final BrokerSetup STRICT =
            new BrokerSetup(1_024, false, Set.of(), Optional.of(Path.of("bench/strict.yaml")));
    public static final BrokerSetup UNTRACED =
            new BrokerSetup(1_024, false, Set.of(), Optional.of(Path.of("bench/untraced.yaml")));
    public static final BrokerSetup KEEPING =
            new BrokerSetup(1_024, false, Set.of(), Optional.of(Path.of("bench/keep.yaml")));
    public static final BrokerSetup SMALL_HEAP = new BrokerSetup(256, false, Set.of(), Optional.empty());
    public static final BrokerSetup CLUSTER =
            new BrokerSetup(1_024, false, Set.of(), Optional.empty(), Optional.empty(), 3);

    public static final BrokerSetup AMQP_CLUSTER =
            new BrokerSetup(1_024, false, Set.of(), AMQP.waybillConfig, Optional.empty(), 3);

    public static final BrokerSetup EVERYDAY = new BrokerSetup(
            1_024,
            false,
            Set.of(Feature.STOMP, Feature.TLS, Feature.SCHEDULER, Feature.VIRTUAL_TOPICS),
            Optional.of(Path.of("bench/everyday.yaml")));

    /** Apart from {@link #EVERYDAY}, since advisories would slow the peers in the workloads that need none. */
    public static final BrokerSetup TEMPORARY_QUEUES =
            new BrokerSetup(1_024, false, Set.of(Feature.TLS, Feature.ADVISORIES), EVERYDAY.waybillConfig);

    BrokerSetup(int heapMb, boolean favoursLatency, Set<Feature> features, Optional<Path> waybillConfig) {
        this(heapMb, favoursLatency, features, waybillConfig, Optional.empty(), 1);
    }

    public BrokerSetup inNetwork(String name, List<Integer> bridgesTo, List<String> homes) {
        return new BrokerSetup(
                heapMb, favoursLatency, features, waybillConfig, Optional.of(new Site(name, bridgesTo, homes)), nodes);
    }

    public BrokerSetup withHeapMb(int other) {
        return new BrokerSetup(other, favoursLatency, features, waybillConfig, site, nodes);
    }

    boolean has(Feature feature) {
        return features.contains(feature);
    }

    /** On the port of OpenWire. */
    public boolean servesMqtt() {
        return waybillConfig.equals(MQTT.waybillConfig);
    }

    String heapOption() {
        return "-Xmx" + heapMb + "m";
    }
}
