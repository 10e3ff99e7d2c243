package io.waybill.server.broker;

import io.netty.channel.Channel;
import io.waybill.body.MessageFormats;
import io.waybill.bridge.BrokerNetwork;
import io.waybill.bridge.link.LocalBroker;
import io.waybill.config.BrokerConfig;
import io.waybill.config.ListenerConfig;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.EngineSettings;
import io.waybill.core.engine.api.AdvisoryFormat;
import io.waybill.core.engine.api.TaskOwner;
import io.waybill.core.message.Message;
import io.waybill.core.port.CommitLog;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.text.OneLine;
import io.waybill.http.call.Instruments;
import io.waybill.http.call.ServedBroker;
import io.waybill.http.flow.Flows;
import io.waybill.monitoring.MonitoredBroker;
import io.waybill.openwire.codec.OpenWireAdvisories;
import io.waybill.search.NetworkSearch;
import io.waybill.security.Security;
import io.waybill.selector.JmsSelectors;
import io.waybill.trace.api.MessageFinder;
import io.waybill.transport.relay.RelayChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running engine on a {@link StorageRuntime}, with all that talks to it: listeners, bridges, flows and monitoring. */
final class RunningEngine {
    private static final Logger LOG = LoggerFactory.getLogger(RunningEngine.class);

    /** How long a stop waits for the last confirmations to become durable and go out. */
    private static final long FAREWELL_SECONDS = 10;

    private static final long HOMES_LOAD_SECONDS = 5;

    private final BrokerContext context;
    private final BrokerConfig config;
    private final StorageRuntime storage;
    private final EngineThread engineThread;
    private volatile List<URI> jmxAddresses = List.of();
    private volatile @Nullable OpenListeners listeners;
    private final ReloadablePolicies policies;
    private @Nullable Engine engine;
    private @Nullable BrokerNetwork network;
    private @Nullable MonitoringRuntime monitoring;
    private @Nullable MqttRuntime mqtt;
    private Flows flows = Flows.NONE;
    private volatile @Nullable ServedBroker served;

    RunningEngine(BrokerContext context, StorageRuntime storage) {
        this.context = context;
        this.config = context.config();
        this.storage = storage;
        this.engineThread = storage.engineThread;
        policies = new ReloadablePolicies(config.policies());
    }

    List<URI> addresses() {
        OpenListeners open = listeners;
        return open == null
                ? List.of()
                : Stream.concat(open.addresses().stream(), jmxAddresses.stream())
                        .toList();
    }

    List<URI> listenerAddresses() {
        return Objects.requireNonNull(listeners).addresses();
    }

    /** With the ports that they were given. */
    List<ListenerConfig> listeners() {
        return Objects.requireNonNull(listeners).configs();
    }

    /** As {@link OpenListeners#socketNamed}. */
    @Nullable
    Channel socketNamed(String listener, RelayChannel client) {
        OpenListeners open = listeners;
        return open == null ? null : open.socketNamed(listener, client);
    }

    /** Null unless it accepts clients. */
    @Nullable
    ServedBroker served() {
        return engineThread.isHalted() ? null : served;
    }

    /** Call it on the engine's thread, if that runs already. */
    Engine startEngine(CommitLog log, SegmentStore store) {
        policies.change(context.live().config().policies());
        EngineSettings settings = new EngineSettings(
                config.name(),
                "ID:" + UUID.randomUUID(),
                policies,
                config.limits(),
                warning -> LOG.warn(OneLine.of(warning)),
                new JmsSelectors(),
                guarded(new OpenWireAdvisories()));
        engineThread.readClock();
        Engine started = Engine.start(settings, storage.state, log, store, engineThread);
        storage.tracing.engineStarted(started);
        LOG.info(
                "Broker {} holds {} messages in {}, and uses {}",
                config.name(),
                storage.state.countMessages(),
                storage.volume.store().describe(""),
                storage.sockets.transport());
        engineThread.start(started);
        return started;
    }

    /** Returns once clients are accepted. {@code nodes} has the addresses that each node of a cluster advertises. */
    void open(Engine started, List<ListenerConfig> wanted, Supplier<List<List<URI>>> nodes) throws IOException {
        engine = started;
        awaitHomes(started);
        // First, so that a flow from a topic misses nothing that a client or a bridge sends.
        flows = context.flows().start(policies, started, engineThread);
        Security security = context.security();
        MessageFinder finder = storage.tracing.finder();
        BrokerNetwork bridges = new BrokerNetwork(new LocalBroker(
                config.name(),
                started,
                policies,
                new JmsSelectors(),
                engineThread,
                engineThread::after,
                engineThread,
                UUID::randomUUID,
                new LoggingOwner("a bridge")));
        network = bridges;
        NetworkSearch inquiries = new NetworkSearch(config.name(), started, engineThread, bridges, finder, security);
        bridges.answerWith(inquiries::answerPeer);
        bridges.start(context.live().config().network(), security, connector());
        MonitoredBroker described = describe(started);
        MonitoringRuntime monitored = new MonitoringRuntime(config.monitoring(), described);
        monitoring = monitored;
        MqttRuntime devices =
                new MqttRuntime(started, engineThread, security, config.limits().heapBytes());
        mqtt = devices;
        var protocols = new ListenerProtocols(context, started, engineThread, bridges.acceptor(), devices, nodes);
        OpenListeners open =
                new OpenListeners(context, storage.sockets, each -> protocols.handler(each.protocol(), each));
        listeners = open;
        open.change(wanted, () -> {});
        InetSocketAddress jmx = monitored.openJmxPort(security);
        if (jmx != null) {
            jmxAddresses = List.of(SocketRuntime.uri("jmx", jmx));
        }
        OpenListenerWarning.warning(addresses(), context.live().config().security())
                .ifPresent(LOG::warn);
        served = new ServedBroker(
                config.name(),
                described.version(),
                described.startedAt(),
                config.dataDirectory(),
                started,
                engineThread,
                policies,
                finder,
                inquiries,
                monitored.monitor,
                flows,
                devices::administration,
                () -> new BackupZip(config.name(), storage),
                new Instruments(
                        storage.store::onSync,
                        storage.sockets.turns::longestNs,
                        () -> storage.store.health().damagedSegments(),
                        () -> storage.store.health().scrubbedBytes(),
                        () -> storage.store.health().repairedRecords(),
                        context.reloads()),
                storage.sockets.inbound,
                context.addresses(),
                engineThread.halted());
    }

    /** A log that takes no records must not keep the broker from opening, since consumers may be what frees it. */
    private void awaitHomes(Engine started) {
        var loaded = new CompletableFuture<Boolean>();
        var unused = engineThread.halted().thenRun(() -> loaded.complete(false));
        engineThread.execute(() -> started.homes().whenLoaded(() -> loaded.complete(true)));
        loaded.completeOnTimeout(false, HOMES_LOAD_SECONDS, TimeUnit.SECONDS).join();
    }

    /** As {@link BrokerMode#reload}, while it serves. */
    BrokerMode.Reloaded reload(List<ListenerConfig> wanted, Runnable commit) throws IOException {
        Objects.requireNonNull(listeners).change(wanted, commit);
        BrokerConfig now = context.live().config();
        Engine running = Objects.requireNonNull(engine);
        var inUse = new CompletableFuture<List<BacklogDefinition>>();
        engineThread.execute(() -> {
            policies.change(now.policies());
            running.policiesChanged(inUse::complete);
        });
        var bridges = Objects.requireNonNull(network).change(now.network(), context.security(), connector());
        // After a halt, the next engine starts with these settings.
        CompletableFuture.anyOf(
                        CompletableFuture.allOf(inUse, bridges),
                        engineThread.halted().toCompletableFuture())
                .join();
        return new BrokerMode.Reloaded(bridges.getNow(List.of()), inUse.getNow(List.of()));
    }

    void registerMBeans() {
        Objects.requireNonNull(monitoring).registerMBeans();
    }

    /** Takes no more clients, and confirms what can still be confirmed. It may be called again. */
    void stop() {
        served = null;
        storage.sockets.stopListening();
        if (monitoring != null) {
            monitoring.close();
            monitoring = null;
        }
        flows.close();
        flows = Flows.NONE;
        if (engine != null) {
            sayFarewell(engine);
            engine = null;
        }
    }

    private void sayFarewell(Engine running) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        var unused = engineThread.halted().thenRun(() -> done.complete(true));
        if (network != null) {
            engineThread.execute(network::stop);
        }
        if (mqtt != null) {
            engineThread.execute(mqtt::stop);
        }
        engineThread.execute(() -> running.stop(() -> done.complete(true)));
        if (!done.completeOnTimeout(false, FAREWELL_SECONDS, TimeUnit.SECONDS).join()) {
            LOG.warn("Stopping before the log has caught up; what it lacks was never confirmed");
        }
    }

    /** An advisory whose details cannot be written goes out without them. */
    static AdvisoryFormat guarded(AdvisoryFormat format) {
        TaskOwner owner = new LoggingOwner("an advisory");
        return event -> {
            try {
                return format.extras(event);
            } catch (RuntimeException e) {
                owner.contain(e);
                return Message.NO_BYTES;
            }
        };
    }

    private MonitoredBroker describe(Engine started) {
        TaskOwner owner = new LoggingOwner("monitoring");
        return new MonitoredBroker(
                config.name(),
                Objects.requireNonNullElse(Broker.class.getPackage().getImplementationVersion(), "unknown"),
                Instant.now(),
                config.dataDirectory().toString(),
                config.limits(),
                config.monitoring().jmxDomain(),
                context.addresses(),
                started,
                engineThread.ownedBy(owner),
                owner,
                context.audit(),
                MessageFormats::canonical);
    }

    private BridgeConnector connector() {
        return new BridgeConnector(storage.sockets, context.live(), engineThread);
    }
}
