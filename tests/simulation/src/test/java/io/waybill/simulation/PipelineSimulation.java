package io.waybill.simulation;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.bridge.memory.MemoryNetwork;
import io.waybill.config.BridgeRules;
import io.waybill.config.NetworkConnector;
import io.waybill.core.engine.EngineSettings;
import io.waybill.core.engine.api.AdvisoryFormat;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.BrokerPolicy;
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DeliveryMode;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.Policies;
import io.waybill.core.policy.RetryPolicy;
import io.waybill.core.policy.RoutePolicy;
import io.waybill.core.policy.Routing;
import io.waybill.core.record.Attempts;
import io.waybill.core.state.Backlog;
import io.waybill.simulation.client.ClientContext;
import io.waybill.simulation.client.ColourSelectors;
import io.waybill.simulation.client.ConsumerPlacement;
import io.waybill.simulation.client.Participant;
import io.waybill.simulation.client.PipelineOracle;
import io.waybill.simulation.client.SimulatedMediation;
import io.waybill.simulation.client.XaConsumer;
import io.waybill.simulation.client.XaProducer;
import io.waybill.simulation.disk.SimulatedDisk;
import io.waybill.simulation.network.SimulatedBridges;
import io.waybill.simulation.network.TransferCoverage;
import io.waybill.simulation.process.PlantedBug;
import io.waybill.simulation.process.SimulatedClock;
import io.waybill.simulation.process.SimulatedMachine;
import io.waybill.simulation.seed.Coverage;
import io.waybill.simulation.seed.SeededRandom;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * One run of a pipeline over two brokers whose every step is meant to be atomic, so that what an XA producer commits
 * reaches the XA consumers exactly once, and in each group's order.
 *
 * <pre>
 * near: schedule -------------------------------------+
 *       virtual topic -+- mediation -- routing path --+-- consumers on one wildcard
 *                      +- queue -+-- consumers that come and go
 *                                | bridge
 * far:                    queue -+-- consumers that come and go
 * </pre>
 */
final class PipelineSimulation {

    private static final String NEAR = "near";
    private static final String FAR = "far";
    private static final int SEGMENTS_ON_DISK = 100_000;
    /** Bridges get as many steps as this many clients, since a transfer takes several. */
    private static final int BRIDGE_SHARES = 3;
    /** No number of crashes takes a message out of the pipeline. */
    private static final RetryPolicy PATIENT =
            new RetryPolicy(Attempts.MAX_COUNT, 0, 1, 0, RetryPolicy.Exhausted.DEAD_LETTER);

    private enum Topology {
        NEAR_DIALS,
        NEAR_DIALS_DUPLEX,
        FAR_DIALS_DUPLEX,
        BOTH_DIAL
    }

    final Coverage coverage = new Coverage();

    private final SeededRandom random;
    private final PlantedBug bug;
    private final SimulatedClock clock = new SimulatedClock();
    private final PipelineOracle oracle = new PipelineOracle(clock);
    private final MemoryNetwork network;
    private final ConsumerPlacement placement;
    private final Topology topology;
    private final DispatchPolicy dispatch;
    private final long replayDelayMs;

    PipelineSimulation(long seed, PlantedBug bug) {
        this.bug = bug;
        random = new SeededRandom(seed);
        var transfers = new TransferCoverage(oracle);
        network = new MemoryNetwork(frame -> bug.frame(transfers.saw(frame)));
        placement = new ConsumerPlacement(random);
        topology = random.pick(List.of(Topology.values()));
        dispatch = new DispatchPolicy(random.oneIn(4) ? Ordering.STRICT : Ordering.STICKY, false, random.oneIn(2));
        replayDelayMs = random.among(0, 0, 300);
    }

    Map<PipelineOracle.Reached, Long> run() throws IOException {
        List<SimulatedNode> nodes = List.of(near(), far());
        new PhaseRunner(random, clock, nodes, random.among(8000, 20_000)).run();

        oracle.checkAllArrived();
        for (SimulatedNode node : nodes) {
            assertThat(node.waiting()).as("clients and bridges that still wait").isEmpty();
            List<Backlog> tables = node.state().backlogs().all().stream()
                    .filter(backlog -> SystemQueues.isTable(backlog.definition().destination()))
                    .toList();
            assertThat(node.state().totals().entries())
                    .as("entries left")
                    .isEqualTo(tables.stream().mapToLong(Backlog::depth).sum());
            assertThat(node.state().keptBytes())
                    .as("bytes left")
                    .isEqualTo(tables.stream()
                            .mapToLong(table -> table.bytes(true))
                            .sum());
            assertThat(node.state().transactions().prepared()).isEmpty();
        }
        return oracle.reached();
    }

    private SimulatedNode near() {
        SimulatedMachine machine = machine(NEAR, clock, List.of(PipelineOracle.TO_MEDIATE, PipelineOracle.BRIDGED));
        var context = new ClientContext(machine, null, List.of(), 0);
        List<Participant> clients = new ArrayList<>(
                List.of(new XaProducer(context, "producer", oracle), new SimulatedMediation(context, "mediator")));
        for (int i = random.between(1, 2); i > 0; i--) {
            clients.add(new XaConsumer(context, "wildcard" + i, oracle, PipelineOracle.EXITS, () -> true));
        }
        clients.add(new XaConsumer(context, NEAR, oracle, PipelineOracle.BRIDGED, placement.near(context)));
        return node(machine, context, clients, topology == Topology.FAR_DIALS_DUPLEX ? List.of() : connectorTo(FAR));
    }

    private SimulatedNode far() {
        SimulatedMachine machine = machine(FAR, clock.onAnotherMachine(), List.of());
        var context = new ClientContext(machine, null, List.of(), 0);
        List<Participant> clients = new ArrayList<>();
        for (int i = random.between(1, 2); i > 0; i--) {
            clients.add(new XaConsumer(context, FAR + i, oracle, PipelineOracle.BRIDGED, placement.far(context)));
        }
        boolean dials = topology == Topology.FAR_DIALS_DUPLEX || topology == Topology.BOTH_DIAL;
        return node(machine, context, clients, dials ? connectorTo(NEAR) : List.of());
    }

    private SimulatedNode node(
            SimulatedMachine machine,
            ClientContext context,
            List<Participant> clients,
            List<NetworkConnector> connectors) {
        clients.addAll(Collections.nCopies(
                BRIDGE_SHARES, new SimulatedBridges(network, machine, context, connectors, oracle)));
        return new SimulatedNode(machine, context, new ClientSet(random, clients, List.of()), oracle::started);
    }

    private List<NetworkConnector> connectorTo(String peer) {
        boolean duplex = topology == Topology.NEAR_DIALS_DUPLEX || topology == Topology.FAR_DIALS_DUPLEX;
        boolean conduit = random.oneIn(2);
        boolean decreasePriority = random.oneIn(2);
        int prefetch = random.among(1, 5, 1000);
        List<Destination> none = List.of();
        var rules = new BridgeRules(
                duplex, 1, 1, conduit, false, decreasePriority, prefetch, true, false, false, none, none, none);
        return List.of(MemoryNetwork.connector(peer, rules));
    }

    private SimulatedMachine machine(String name, SimulatedClock ownClock, List<Destination> declared) {
        int segmentBytes = random.among(4 << 10, 32 << 10);
        var disk = new SimulatedDisk(random, coverage, (long) segmentBytes * SEGMENTS_ON_DISK, 512);
        var limits = new BrokerLimits(random.among(0, 1 << 20), UNLIMITED);
        var settings = new EngineSettings(
                name,
                name + "-id",
                policies(declared),
                limits,
                warning -> {},
                new ColourSelectors(),
                AdvisoryFormat.NONE,
                Scenario.budgets(random));
        return new SimulatedMachine(random, coverage, ownClock, disk, segmentBytes, settings, bug, record -> {});
    }

    private Policies policies(List<Destination> declared) {
        return new Policies() {
            @Override
            public DestinationPolicy of(Destination destination) {
                return new DestinationPolicy(
                        LimitPolicy.DEFAULT,
                        dispatch,
                        new FailurePolicy(PATIENT, UNLIMITED, false, DeadLetterPolicy.DEFAULT),
                        destination.equals(PipelineOracle.TO_MEDIATE)
                                ? new RoutePolicy(SimulatedMediation.NAME, List.of(PipelineOracle.MEDIATED), 0)
                                : new RoutePolicy(null, List.of(), replayDelayMs),
                        null,
                        UNLIMITED,
                        UNLIMITED);
            }

            @Override
            public BrokerPolicy broker() {
                return new BrokerPolicy(Routing.DEFAULT, true, true, declared, null, DeliveryMode.AS_SENT);
            }
        };
    }
}
