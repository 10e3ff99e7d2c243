package io.waybill.bridge.memory;

import io.waybill.bridge.BrokerNetwork;
import io.waybill.bridge.link.LocalBroker;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.EngineSettings;
import io.waybill.core.engine.api.TaskOwner;
import io.waybill.core.port.Clock;
import io.waybill.openwire.codec.PeerFrame;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** One broker's bridges, with their timers and their ends of connections. */
public final class MemoryEndpoint {

    public final BrokerNetwork bridges;

    /** Hears of the bridges' own exceptions. Unless it is replaced, they fail the test. */
    public TaskOwner faults = TaskOwner.NONE;

    final LocalBroker broker;

    private final NavigableMap<Long, List<Runnable>> timersByDueMs = new TreeMap<>();
    private final List<MemoryTransport> transports = new ArrayList<>();

    MemoryEndpoint(EngineSettings settings, Engine engine, Executor engineThread, Clock clock, Supplier<UUID> ids) {
        broker = new LocalBroker(
                settings.brokerName(),
                engine,
                settings.policies(),
                settings.selectors(),
                engineThread,
                this::after,
                clock,
                ids,
                cause -> faults.failed(cause));
        bridges = new BrokerNetwork(broker);
    }

    /** Passes the timers that are due to the engine's thread. */
    public void fireTimers() {
        Map<Long, List<Runnable>> due = timersByDueMs.headMap(broker.clock().elapsedMs(), true);
        due.values().forEach(tasks -> tasks.forEach(broker.thread()::execute));
        due.clear();
    }

    /** Those that are open at this end, oldest first. */
    public List<MemoryTransport> transports() {
        transports.removeIf(MemoryTransport::isClosed);
        return List.copyOf(transports);
    }

    MemoryTransport newTransport(MemoryEndpoint peer, UnaryOperator<PeerFrame> onArrival) {
        var transport = new MemoryTransport(broker.thread(), "tcp://" + peer.broker.name(), onArrival);
        transports.add(transport);
        return transport;
    }

    private void after(long delayMs, Runnable task) {
        timersByDueMs
                .computeIfAbsent(broker.clock().elapsedMs() + delayMs, unused -> new ArrayList<>())
                .add(task);
    }
}
