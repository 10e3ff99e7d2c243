package io.waybill.bridge.scenario;

import io.waybill.bridge.BridgeStatus;
import io.waybill.bridge.memory.MemoryEndpoint;
import io.waybill.bridge.memory.MemoryNetwork;
import io.waybill.bridge.memory.MemoryTransport;
import io.waybill.config.NetworkConnector;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.EngineSettings;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.BrokerPolicy;
import io.waybill.core.policy.DeliveryMode;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.HomeMap;
import io.waybill.core.policy.Policies;
import io.waybill.core.policy.RoutePolicy;
import io.waybill.core.policy.Routing;
import io.waybill.core.port.Clock;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Snapshot;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** A real engine and its bridges, with a log in memory. */
final class TestBroker implements SegmentStore {

    private static final int FRAMES_PER_READ = 256;

    final MemoryEndpoint endpoint;
    final TestClient client;

    /** While this is off, frames wait at this broker's ends of its links. */
    boolean reading = true;

    boolean firstFormat;
    HomeMap homes;
    Routing routing = Routing.DEFAULT;
    DispatchPolicy dispatch = DispatchPolicy.DEFAULT;

    private final Map<Long, LogRecord> log = new HashMap<>();
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private final BrokerState state = new BrokerState(ByteBuffer::allocate);
    final Engine engine;

    final String name;

    /** It starts from {@code stored}, which is in the order of the log. */
    TestBroker(
            String name,
            RoutePolicy route,
            HomeMap homesAtStart,
            MemoryNetwork network,
            Clock clock,
            List<NetworkConnector> connectors,
            List<LogRecord> stored) {
        this.name = name;
        homes = homesAtStart;
        for (LogRecord record : stored) {
            log.put(record.sequence(), record);
            state.apply(record);
        }
        DestinationPolicy usual = DestinationPolicy.DEFAULT;
        var policy = new DestinationPolicy(
                usual.limits(),
                usual.dispatch(),
                usual.failures(),
                route,
                null,
                usual.stallAfterMs(),
                usual.removeIdleAfterMs());
        var settings = new EngineSettings(
                name,
                name + "-id",
                new Policies() {
                    @Override
                    public DestinationPolicy of(Destination destination) {
                        return policy.with(dispatch);
                    }

                    @Override
                    public BrokerPolicy broker() {
                        return new BrokerPolicy(routing, true, true, List.of(), null, DeliveryMode.AS_SENT);
                    }

                    @Override
                    public HomeMap homes() {
                        return homes;
                    }
                },
                new BrokerLimits(1 << 24, DestinationPolicy.UNLIMITED),
                warning -> {},
                group -> (message, redeliveries) -> group.equals(message.group()));
        engine = Engine.start(settings, state, this::append, this, clock);
        endpoint = network.join(settings, engine, tasks::addLast, clock, connectors);
        client = new TestClient(engine, stored.isEmpty() ? name : name + stored.size());
    }

    void step() {
        endpoint.fireTimers();
        if (reading) {
            endpoint.transports().forEach(transport -> transport.read(FRAMES_PER_READ));
        }
        while (!tasks.isEmpty()) {
            tasks.removeFirst().run();
        }
        engine.turn();
    }

    void reload(HomeMap changed) {
        homes = changed;
        engine.policiesChanged(unchanged -> {});
    }

    void reload(Routing changed) {
        routing = changed;
        engine.policiesChanged(unchanged -> {});
    }

    void cutLinks() {
        endpoint.transports().forEach(MemoryTransport::cut);
    }

    /** Its first bridge. */
    BridgeStatus bridge() {
        return endpoint.bridges.links().get(0);
    }

    boolean isLinked() {
        return endpoint.bridges.links().stream().anyMatch(BridgeStatus::up);
    }

    long recordsWritten() {
        return state.sequence();
    }

    /** In all of its backlogs, those that are out on a transfer included. */
    long messagesKept() {
        return state.backlogs().all().stream()
                .filter(backlog -> !SystemQueues.isTable(backlog.definition().destination()))
                .mapToLong(Backlog::depth)
                .sum();
    }

    List<LogRecord> stored() {
        return List.copyOf(new TreeMap<>(log).values());
    }

    private void append(List<LogRecord> batch, Runnable committed) {
        batch.forEach(record -> log.put(record.sequence(), record));
        tasks.addLast(committed);
    }

    @Override
    public void read(long[] sequences, Consumer<Map<Long, LogRecord>> done) {
        tasks.addLast(() -> done.accept(
                LongStream.of(sequences).distinct().boxed().collect(Collectors.toMap(each -> each, log::get))));
    }

    @Override
    public boolean keepsFirstFormat() {
        return firstFormat;
    }

    @Override
    public long roomBytes() {
        return Long.MAX_VALUE;
    }

    @Override
    public boolean wantsCheckpoint(long entries, long diskBytes) {
        return false;
    }

    @Override
    public void checkpoint(Snapshot snapshot, Runnable done) {
        throw new AssertionError("no checkpoint was asked for");
    }
}
