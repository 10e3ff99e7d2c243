package io.waybill.simulation.network;

import io.waybill.bridge.BridgeStatus;
import io.waybill.bridge.memory.MemoryEndpoint;
import io.waybill.bridge.memory.MemoryNetwork;
import io.waybill.bridge.memory.MemoryTransport;
import io.waybill.config.NetworkConnector;
import io.waybill.simulation.client.ClientContext;
import io.waybill.simulation.client.Participant;
import io.waybill.simulation.client.PipelineOracle;
import io.waybill.simulation.process.BrokerProcess;
import io.waybill.simulation.process.SimulatedMachine;
import io.waybill.simulation.seed.SeededRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One broker's bridges, which start anew with each of its processes, and the faults at its ends of their links. */
public final class SimulatedBridges implements Participant {

    private static final int MAX_STALL_MS = 1500;

    private final MemoryNetwork network;
    private final SimulatedMachine machine;
    private final ClientContext context;
    private final List<NetworkConnector> connectors;
    private final PipelineOracle oracle;
    private final SeededRandom random;
    private final int oddsOfCut;
    private final int oddsOfStall;
    /** A link that is not read delays its frames, and hides that its other end has closed. */
    private final Map<MemoryTransport, Long> stalledUntilMs = new HashMap<>();

    /** Null until the present process has started its bridges. */
    private MemoryEndpoint endpoint;

    private int openTransports;

    public SimulatedBridges(
            MemoryNetwork network,
            SimulatedMachine machine,
            ClientContext context,
            List<NetworkConnector> connectors,
            PipelineOracle oracle) {
        this.network = network;
        this.machine = machine;
        this.context = context;
        this.connectors = connectors;
        this.oracle = oracle;
        random = machine.random();
        oddsOfCut = random.among(SeededRandom.NEVER, 150, 600);
        oddsOfStall = random.among(SeededRandom.NEVER, 300, 1000);
    }

    @Override
    public void step() {
        BrokerProcess broker = context.broker;
        if (endpoint == null) {
            if (broker.isStopping()) {
                return;
            }
            endpoint = network.join(
                    machine.settings(), broker.engine(), broker.engineThread(), machine.clock(), connectors);
            broker.beforeStop(endpoint.bridges::stop);
        }
        endpoint.fireTimers();
        List<MemoryTransport> transports = endpoint.transports();
        if (transports.size() < openTransports
                && endpoint.bridges.links().stream().anyMatch(SimulatedBridges::replacedALink)) {
            oracle.count(PipelineOracle.Reached.STALE_LINK_REPLACED);
        }
        openTransports = transports.size();
        transports.forEach(this::serve);
    }

    private static boolean replacedALink(BridgeStatus bridge) {
        return "it has connected again".equals(bridge.lastError());
    }

    private void serve(MemoryTransport transport) {
        long nowMs = machine.clock().wallMs();
        if (context.mishap(oddsOfCut)) {
            oracle.count(PipelineOracle.Reached.LINK_CUT);
            transport.cut();
        } else if (context.mishap(oddsOfStall)) {
            stalledUntilMs.put(transport, nowMs + random.below(MAX_STALL_MS));
        } else if (nowMs >= stalledUntilMs.getOrDefault(transport, 0L)) {
            transport.read(random.among(1, 3, 100, 100));
        }
    }

    @Override
    public void lostConnection() {
        if (endpoint != null) {
            network.leave(endpoint);
            endpoint = null;
        }
    }

    @Override
    public boolean isDone() {
        return context.broker.engine().transfers().openIds().isEmpty();
    }

    @Override
    public String toString() {
        return "the bridges of " + machine.settings().brokerName();
    }
}
