package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.SelfSignedKeys;
import io.waybill.bench.load.LoadClient;
import io.waybill.bench.load.MqttConnections;
import io.waybill.bench.load.TrafficShape;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The sizes and client settings that every broker is measured with.
 *
 * @param backlogMessages the size of the backlog, from which the growth loads take theirs too
 * @param scale multiplies the messages of a step that disturbs a neighbour
 */
public record RunParameters(
        int rounds, Duration warmUp, Duration measured, long backlogMessages, double scale, String clientOptions) {
    /** Lets new connections and a resumed process settle before the clock starts. */
    public static final Duration RAMP = Duration.ofSeconds(1);

    /** Launches the broker and returns once it accepts clients. */
    public void start(BrokerInstallation broker) throws IOException {
        broker.launch();
        if (broker.servesMqtt()) {
            awaitMqtt(broker);
        } else {
            clientOf(broker).awaitBroker(broker::isAlive, broker.speaksOpenWire());
        }
        if (broker.isCluster()) {
            awaitLeader(broker);
        }
        broker.recordSettings();
    }

    private static void awaitMqtt(BrokerInstallation broker) {
        long untilNs = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
        try (var probe = new MqttConnections(broker.ports().openWire())) {
            while (!probe.isServed()) {
                if (!broker.isAlive() || System.nanoTime() > untilNs) {
                    throw new IllegalStateException("the broker does not serve MQTT");
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
            }
        }
    }

    LoadClient clientOf(BrokerInstallation broker) {
        return clientOf(broker, true);
    }

    LoadClient clientFor(TrafficShape shape, BrokerInstallation broker) {
        return switch (shape.client()) {
            case TUNED -> clientOf(broker);
            case DEFAULT ->
                new LoadClient(broker.openWirePorts(), broker.ports().stomp(), "");
            case DEFAULT_OVER_TLS ->
                LoadClient.overTls(broker.ports().tls(), broker.keys().file(), SelfSignedKeys.PASSWORD);
        };
    }

    /** In a cluster it connects to the leader, or else to a follower, and fails over to the other nodes. */
    LoadClient clientOf(BrokerInstallation broker, boolean atLeader) {
        List<Integer> leaders = broker.isCluster() ? broker.portsOfNodesWith("/readyz") : List.of();
        List<Integer> ports = broker.openWirePorts().stream()
                .sorted(Comparator.comparing(port -> leaders.contains(port) != atLeader))
                .toList();
        return new LoadClient(ports, broker.ports().stomp(), clientOptions);
    }

    /** Waits until every node serves, and returns the OpenWire port of the leader. */
    static int awaitLeader(BrokerInstallation cluster) {
        long untilNs = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
        while (System.nanoTime() < untilNs) {
            List<Integer> leaders = cluster.portsOfNodesWith("/readyz");
            if (leaders.size() == 1 && cluster.portsOfNodesWith("/servez").equals(cluster.openWirePorts())) {
                return leaders.get(0);
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
        }
        throw new IllegalStateException("the nodes of the cluster do not all serve");
    }
}
