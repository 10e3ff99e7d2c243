package io.waybill.bench.workload;

import io.waybill.bench.broker.ArtemisProduct;
import io.waybill.bench.broker.BrokerProduct;
import io.waybill.bench.broker.BrokerSetup;
import io.waybill.bench.broker.ClassicProduct;
import io.waybill.bench.broker.MosquittoProduct;
import io.waybill.bench.broker.WaybillProduct;
import io.waybill.bench.load.SlowStep;
import io.waybill.bench.load.TrafficShape;
import io.waybill.bench.load.TrafficShape.Receiving;
import io.waybill.bench.load.TrafficShape.Sending;
import io.waybill.bench.report.Metric.NoTarget;
import io.waybill.bench.report.Metric.TimesPeer;
import java.util.List;
import java.util.stream.Stream;

/** Every workload, with Waybill's target for it. */
public final class BenchWorkloads {
    private static final SteadyWorkload PIPELINED = new SteadyWorkload(
            "pipelined",
            "4 producers, async sends with callbacks, each with a window of 1,000; optimizeAcknowledge",
            BrokerSetup.STANDARD,
            TrafficShape.of(4, Sending.PIPELINED, Receiving.OPTIMIZED_ACK),
            new TimesPeer(5),
            new TimesPeer(6));

    private static final SteadyWorkload STOMP = new SteadyWorkload(
            "stomp",
            "16 STOMP producers with 100 receipts outstanding each; JMS consumers with optimizeAcknowledge",
            BrokerSetup.STOMP,
            TrafficShape.of(16, Sending.STOMP_RECEIPTS, Receiving.OPTIMIZED_ACK),
            new TimesPeer(3),
            new NoTarget());

    private static final SteadyWorkload AMQP = new SteadyWorkload(
            "amqp",
            "4 Qpid JMS producers with completion listeners, each with a window of 1,000; Qpid JMS consumers",
            BrokerSetup.AMQP,
            TrafficShape.of(4, Sending.AMQP_PIPELINED, Receiving.AMQP_AUTO_ACK),
            new TimesPeer(3),
            new NoTarget());

    private static final MqttWorkload MQTT_QOS_1 = new MqttWorkload(
            "mqtt-qos1",
            "16 MQTT publishers at QoS 1 with 100 unconfirmed each, to 16 persistent sessions",
            16,
            1,
            1024,
            new TimesPeer(3));

    private static final MqttWorkload MQTT_QOS_0 = new MqttWorkload(
            "mqtt-qos0",
            "100 MQTT publishers at QoS 0 to 100 subscribers, with bodies of 128 bytes",
            100,
            0,
            128,
            new TimesPeer(1));

    private static final SteadyWorkload LATENCY = new SteadyWorkload(
            "latency",
            "4 producers, blocking sends, 2,000/s in all; from when a send was due until its delivery",
            BrokerSetup.LOW_LATENCY,
            TrafficShape.of(4, Sending.BLOCKING, Receiving.AUTO_ACK).withRatePerSecond(2_000),
            new TimesPeer(1),
            new NoTarget());

    private static final SteadyWorkload CLUSTER = new SteadyWorkload(
            "cluster",
            "`pipelined` on three Waybill nodes through a failover URL, against one Artemis that replicates nothing;"
                    + " the CPU is that of all three",
            BrokerSetup.CLUSTER,
            PIPELINED.shape(),
            new TimesPeer(2),
            new NoTarget());

    private static final SteadyWorkload CLUSTER_AMQP = new SteadyWorkload(
            "cluster-amqp",
            "`amqp` on three Waybill nodes, against a quorum queue on three RabbitMQ nodes; the clients are at the leader",
            BrokerSetup.AMQP_CLUSTER,
            AMQP.shape(),
            new TimesPeer(3),
            new NoTarget());

    private static final FailoverWorkload FAILOVER = new FailoverWorkload();
    private static final TraceCostWorkload TRACE_COST = new TraceCostWorkload(PIPELINED);
    private static final StrictGroupsWorkload STRICT = new StrictGroupsWorkload();
    private static final BridgeWorkload BRIDGE = new BridgeWorkload(
            "bridge",
            "`pipelined`, with the producers on one broker and the consumers on a second, over one demand-forwarding"
                    + " bridge with default settings",
            PIPELINED.shape(),
            new TimesPeer(3));

    /** The workloads that run when none is named. */
    public static final List<BenchWorkload> USUAL = List.of(
            PIPELINED,
            new SteadyWorkload(
                    "tx100",
                    "4 producers and 4 consumers, transactions of 100",
                    BrokerSetup.STANDARD,
                    TrafficShape.of(4, Sending.TRANSACTED, Receiving.TRANSACTED),
                    new TimesPeer(3),
                    new NoTarget()),
            new SteadyWorkload(
                    "fanout",
                    "1 pipelined producer, 10 durable subscribers with optimizeAcknowledge; a message counts once",
                    BrokerSetup.STANDARD,
                    TrafficShape.of(1, Sending.PIPELINED, Receiving.DURABLE_SUBSCRIPTIONS)
                            .withConsumers(10),
                    new TimesPeer(2.5),
                    new NoTarget()),
            new SteadyWorkload(
                    "sync16",
                    "16 producers, blocking sends",
                    BrokerSetup.STANDARD,
                    TrafficShape.of(16, Sending.BLOCKING, Receiving.AUTO_ACK),
                    new TimesPeer(1.7),
                    new NoTarget()),
            new SteadyWorkload(
                    "sync1",
                    "1 producer, blocking sends",
                    BrokerSetup.LOW_LATENCY,
                    TrafficShape.of(1, Sending.BLOCKING, Receiving.AUTO_ACK),
                    new TimesPeer(1.1),
                    new NoTarget()),
            LATENCY,
            STOMP,
            AMQP,
            MQTT_QOS_1,
            MQTT_QOS_0,
            BRIDGE,
            CLUSTER,
            CLUSTER_AMQP,
            STRICT,
            TRACE_COST,
            new BacklogWorkload(),
            FAILOVER,
            new StartupWorkload());

    /** What the name {@code neighbours} stands for. */
    public static final List<BenchWorkload> NEIGHBOURS = Stream.of(SlowStep.values())
            .<BenchWorkload>map(NeighbourWorkload::new)
            .toList();

    /** The loads that run on Waybill alone, and only when named. */
    public static final List<BenchWorkload> GROWTH = Stream.concat(
                    Stream.<BenchWorkload>of(
                            new DeepBacklogWorkload(),
                            DeepRecoveryWorkload.RESTART,
                            DeepRecoveryWorkload.FAILOVER,
                            new OwnGroupsWorkload(),
                            FlowWorkload.betweenQueues(PIPELINED.shape()),
                            FlowWorkload.fromHttp(),
                            new IdleClientsWorkload(PIPELINED),
                            new KeepCostWorkload(PIPELINED),
                            new HomesWorkload(PIPELINED.shape()),
                            new RelayWorkload(PIPELINED),
                            new MqttFleetWorkload(MQTT_QOS_1),
                            new CompactionWorkload(PIPELINED.shape()),
                            new TraceSearchWorkload(PIPELINED.shape(), LATENCY)),
                    NEIGHBOURS.stream())
            .toList();

    private BenchWorkloads() {}

    public static boolean runsOn(BenchWorkload workload, BrokerProduct broker) {
        if (broker instanceof MosquittoProduct) {
            return workload.equals(MQTT_QOS_0);
        }
        if (!broker.speaksOpenWire()) {
            return List.of(AMQP, CLUSTER_AMQP).contains(workload);
        }
        if (List.of(STRICT, TRACE_COST, FAILOVER, CLUSTER_AMQP).contains(workload) || GROWTH.contains(workload)) {
            return broker instanceof WaybillProduct;
        }
        if (workload.equals(STOMP) || workload instanceof BridgeWorkload) {
            return !(broker instanceof ArtemisProduct);
        }
        return !(List.of(CLUSTER, AMQP).contains(workload) && broker instanceof ClassicProduct);
    }
}
