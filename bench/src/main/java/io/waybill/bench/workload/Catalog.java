package io.waybill.bench.workload;

import io.waybill.bench.broker.Artemis;
import io.waybill.bench.broker.Broker;
import io.waybill.bench.broker.Classic;
import io.waybill.bench.broker.Setup;
import io.waybill.bench.broker.Waybill;
import io.waybill.bench.load.Shape;
import io.waybill.bench.load.Shape.Receiving;
import io.waybill.bench.load.Shape.Sending;
import io.waybill.bench.report.Figure.NoTarget;
import io.waybill.bench.report.Figure.TimesPeer;
import java.util.List;

/** Every workload, with Waybill's target for it. */
public final class Catalog {
    private static final Steady PIPELINED = new Steady(
            "pipelined",
            "4 producers, async sends with callbacks, each with a window of 1,000; optimizeAcknowledge",
            Setup.STANDARD,
            Shape.of(4, Sending.PIPELINED, Receiving.OPTIMIZED_ACK),
            new TimesPeer(5),
            new TimesPeer(6));

    private static final Steady STOMP = new Steady(
            "stomp",
            "16 STOMP producers with 100 receipts outstanding each; JMS consumers with optimizeAcknowledge",
            Setup.STOMP,
            Shape.of(16, Sending.STOMP_RECEIPTS, Receiving.OPTIMIZED_ACK),
            new TimesPeer(3),
            new NoTarget());

    private static final Steady LATENCY = new Steady(
            "latency",
            "4 producers, blocking sends, 2,000/s in all; from when a send was due until its delivery",
            Setup.LOW_LATENCY,
            Shape.of(4, Sending.BLOCKING, Receiving.AUTO_ACK).withRatePerSecond(2_000),
            new TimesPeer(1),
            new NoTarget());

    private static final Steady CLUSTER = new Steady(
            "cluster",
            "`pipelined` on three Waybill nodes through a failover URL, against one Artemis that replicates nothing;"
                    + " the CPU is that of all three",
            Setup.CLUSTER,
            PIPELINED.shape(),
            new TimesPeer(1),
            new NoTarget());

    private static final Failover FAILOVER = new Failover();
    private static final TraceCost TRACE_COST = new TraceCost(PIPELINED);
    private static final Strict STRICT = new Strict();
    private static final Bridged BRIDGE = new Bridged(PIPELINED.shape());

    /** The workloads that run when none is named. */
    public static final List<Workload> USUAL = List.of(
            PIPELINED,
            new Steady(
                    "tx100",
                    "4 producers and 4 consumers, transactions of 100",
                    Setup.STANDARD,
                    Shape.of(4, Sending.TRANSACTED, Receiving.TRANSACTED),
                    new TimesPeer(3),
                    new NoTarget()),
            new Steady(
                    "fanout",
                    "1 pipelined producer, 10 durable subscribers with optimizeAcknowledge; a message counts once",
                    Setup.STANDARD,
                    Shape.of(1, Sending.PIPELINED, Receiving.DURABLE_SUBSCRIPTIONS)
                            .withConsumers(10),
                    new TimesPeer(2.5),
                    new NoTarget()),
            new Steady(
                    "sync16",
                    "16 producers, blocking sends",
                    Setup.STANDARD,
                    Shape.of(16, Sending.BLOCKING, Receiving.AUTO_ACK),
                    new TimesPeer(1.7),
                    new NoTarget()),
            new Steady(
                    "sync1",
                    "1 producer, blocking sends",
                    Setup.LOW_LATENCY,
                    Shape.of(1, Sending.BLOCKING, Receiving.AUTO_ACK),
                    new TimesPeer(1.1),
                    new NoTarget()),
            LATENCY,
            STOMP,
            BRIDGE,
            CLUSTER,
            STRICT,
            TRACE_COST,
            new Backlog(),
            FAILOVER,
            new Startup());

    /** The loads that run on Waybill alone, and only when named. */
    public static final List<Workload> GROWTH = List.of(
            new DeepBacklog(),
            new Crowded(PIPELINED),
            new Stragglers(PIPELINED.shape()),
            new TraceSearch(PIPELINED.shape(), LATENCY));

    private Catalog() {}

    public static boolean runsOn(Workload workload, Broker broker) {
        if (List.of(STRICT, TRACE_COST, FAILOVER).contains(workload) || GROWTH.contains(workload)) {
            return broker instanceof Waybill;
        }
        if (List.of(STOMP, BRIDGE).contains(workload)) {
            return !(broker instanceof Artemis);
        }
        return !(workload.equals(CLUSTER) && broker instanceof Classic);
    }
}
