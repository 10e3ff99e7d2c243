package io.waybill.server.broker;

import io.netty.channel.ChannelHandler;
import io.waybill.config.BrokerConfig;
import io.waybill.config.Listener;
import io.waybill.config.Protocol;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.EngineSettings;
import io.waybill.http.HttpServer;
import io.waybill.http.call.ServedBroker;
import io.waybill.http.flow.Flows;
import io.waybill.inquiry.Inquiries;
import io.waybill.monitoring.MonitoredBroker;
import io.waybill.network.Network;
import io.waybill.network.link.Host;
import io.waybill.openwire.OpenWireProtocol;
import io.waybill.openwire.codec.OpenWireAdvisories;
import io.waybill.security.Security;
import io.waybill.security.login.Logins;
import io.waybill.selector.JmsSelectors;
import io.waybill.server.tls.Tls;
import io.waybill.server.tls.TlsListeners;
import io.waybill.stomp.StompProtocol;
import io.waybill.store.LocalStore;
import io.waybill.store.StoreFailure;
import io.waybill.trace.Finder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running broker: the store, the engine and the listeners, started and stopped in the right order. */
public final class Broker implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

    /** How long a stop waits for the last confirmations to become durable and go out. */
    private static final long FAREWELL_SECONDS = 10;

    /** The system property that lists the web pages from other hosts that may open a WebSocket. */
    private static final String WEBSOCKET_ORIGINS = "waybill.websocket.origins";

    private final BrokerConfig config;
    private final Security security;
    private final Sockets sockets = new Sockets(task -> this.engineThread.whenLogged(task));
    private final EngineThread engineThread = new EngineThread(sockets.engineLoop(), this::fail);
    private final List<URI> addresses = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Optional<String>> stopped = new CompletableFuture<>();
    private @Nullable TlsListeners secured;
    private @Nullable Storage storage;
    private @Nullable Tracing tracing;
    private @Nullable Engine engine;
    private @Nullable Network network;
    private @Nullable Monitoring monitoring;
    private @Nullable ServedBroker served;
    private @Nullable HttpServer http;
    private @Nullable Future<?> storeTicks;
    private Flows flows = Flows.NONE;
    private volatile boolean ready;
    private volatile @Nullable String failure;

    private Broker(BrokerConfig config) {
        this.config = config;
        security = Logins.of(config.security());
    }

    /** Starts on the configured data folder, and returns once clients are accepted. */
    public static Broker start(BrokerConfig config) throws StartException {
        return start(config, () -> new DataFolder(config.dataDirectory()), true);
    }

    /** Without {@code withHttp}, the HTTP stack is not loaded until {@link #serveHttp} is called. */
    public static Broker start(BrokerConfig config, Volume.Source volume, boolean withHttp) throws StartException {
        Broker broker = new Broker(config);
        try {
            broker.open(volume);
            if (withHttp) {
                // Clients are already being served while the HTTP stack loads.
                broker.serveHttp();
            }
            broker.ready = true;
            Objects.requireNonNull(broker.monitoring).registerMBeans();
            return broker;
        } catch (IOException e) {
            broker.close();
            throw new StartException(String.valueOf(e.getMessage()), e);
        } catch (RuntimeException | LinkageError e) {
            // An application that embeds the broker lives on, and must not be left with its threads and its lock.
            broker.close();
            throw e;
        }
    }

    /** What it listens on, HTTP last. */
    public List<URI> addresses() {
        return List.copyOf(addresses);
    }

    /** Returns when the broker has stopped, with the failure that stopped it, if one did. */
    public Optional<String> awaitStop() {
        return stopped.join();
    }

    /** Tells the listener when the broker has stopped, with the failure that stopped it, if one did. */
    public void whenStopped(Consumer<Optional<String>> listener) {
        var unused = stopped.thenAccept(listener);
    }

    public synchronized Finder finder() {
        return Objects.requireNonNull(served).finder();
    }

    /** Opens the HTTP listener unless it is open, and returns its address. */
    public synchronized URI serveHttp() throws IOException {
        if (stopped.isDone()) {
            throw new IOException("the broker has stopped");
        }
        if (http == null) {
            http = HttpServer.start(
                    config.http().host(),
                    config.http().port(),
                    Objects.requireNonNull(secured).https(),
                    Objects.requireNonNull(served),
                    () -> ready);
            addresses.add(uri(config.http().scheme(), http.address()));
        }
        return addresses.get(addresses.size() - 1);
    }

    private synchronized void open(Volume.Source volume) throws IOException {
        Tls tls = new Tls(config.tls());
        secured = new TlsListeners(config, tls);
        Dials dials = Dials.forConnectors(config.network(), sockets, tls);
        Storage opened = Storage.open(config.dataDirectory(), volume, engineThread, this::fail);
        storage = opened;
        Tracing traced = new Tracing(config, opened, engineThread);
        tracing = traced;
        Engine started = startEngine(config, opened, traced);
        Network bridges = new Network(new Host(
                config.name(), started, config.policies(), new JmsSelectors(), engineThread, engineThread::after));
        network = bridges;
        Inquiries inquiries = new Inquiries(config.name(), started, engineThread, bridges, traced.finder(), security);
        bridges.answerWith(inquiries::answerPeer);
        bridges.start(config.network(), security, dials);
        MonitoredBroker described = describe(started);
        Monitoring monitored = new Monitoring(config.monitoring(), described);
        monitoring = monitored;
        for (Listener listener : config.listeners()) {
            listen(config, listener, started);
        }
        InetSocketAddress jmx = monitored.openJmxPort(security);
        if (jmx != null) {
            addresses.add(uri("jmx", jmx));
        }
        Exposure.warning(addresses, config.security()).ifPresent(LOG::warn);
        flows = FlowLoader.start(config.flows(), started, engineThread, security, opened.volume);
        served = new ServedBroker(
                config.name(),
                described.version(),
                described.startedAt(),
                config.dataDirectory(),
                started,
                engineThread,
                config.policies(),
                security,
                traced.finder(),
                inquiries,
                monitored.monitor,
                flows,
                opened.store::onSync,
                sockets.inbound,
                this::addresses,
                engineThread.halted());
    }

    private MonitoredBroker describe(Engine started) {
        return new MonitoredBroker(
                config.name(),
                Objects.requireNonNullElse(Broker.class.getPackage().getImplementationVersion(), "unknown"),
                Instant.now(),
                config.dataDirectory().toString(),
                config.limits(),
                config.monitoring().jmxDomain(),
                this::addresses,
                started,
                engineThread);
    }

    private Engine startEngine(BrokerConfig config, Storage opened, Tracing traced) {
        EngineSettings settings = new EngineSettings(
                config.name(),
                "ID:" + UUID.randomUUID(),
                config.policies(),
                config.limits(),
                LOG::warn,
                new JmsSelectors(),
                new OpenWireAdvisories());
        engineThread.readClock();
        Engine started = Engine.start(settings, opened.state, traced.log(), opened.store, engineThread);
        traced.engineStarted(started);
        LOG.info(
                "Broker {} holds {} messages in {}, and uses {}",
                config.name(),
                opened.state.totals().entries(),
                opened.volume.store().describe(""),
                sockets.transport());
        engine = started;
        engineThread.start(started);
        storeTicks = sockets.engineLoop()
                .scheduleWithFixedDelay(
                        () -> engineThread.execute(opened.store::tick), 0, LocalStore.TICK_MS, TimeUnit.MILLISECONDS);
        return started;
    }

    private void listen(BrokerConfig config, Listener listener, Engine started) throws IOException {
        switch (listener.protocol()) {
            case OPENWIRE -> {
                int maxFrameBytes = listener.maxFrameBytes().orElse(OpenWireProtocol.DEFAULT_MAX_FRAME_BYTES);
                OpenWireProtocol protocol = new OpenWireProtocol(
                        started,
                        engineThread,
                        security,
                        Objects.requireNonNull(network).acceptor(),
                        new OpenWireProtocol.Settings(
                                config.name(),
                                started.brokerId(),
                                maxFrameBytes,
                                config.policies().anyStrict()));
                bind("OpenWire", listener, protocol);
            }
            case STOMP, STOMP_WEBSOCKET -> listenForStomp(listener, started);
        }
    }

    private void listenForStomp(Listener listener, Engine started) throws IOException {
        String origins = System.getProperty(WEBSOCKET_ORIGINS, "").strip();
        StompProtocol.Settings settings = new StompProtocol.Settings(
                listener.protocol() == Protocol.STOMP_WEBSOCKET,
                listener.maxFrameBytes().orElse(StompProtocol.DEFAULT_MAX_BODY_BYTES),
                origins.isEmpty() ? List.of() : List.of(origins.split(" *, *", -1)),
                new AdvisoryJson());
        StompProtocol protocol =
                new StompProtocol(started, engineThread, ForkJoinPool.commonPool(), security, settings);
        bind("STOMP", listener, protocol);
    }

    private void bind(String protocolName, Listener listener, ChannelHandler protocol) throws IOException {
        ChannelHandler handler = Objects.requireNonNull(secured).handlerFor(listener, protocol);
        addresses.add(uri(listener.scheme(), sockets.listen(protocolName, listener, handler)));
    }

    /** Confirms what can still be confirmed, then closes everything. */
    @Override
    public synchronized void close() {
        if (stopped.isDone()) {
            return;
        }
        ready = false;
        sockets.stopListening();
        if (monitoring != null) {
            monitoring.close();
        }
        flows.close();
        if (engine != null && failure == null) {
            sayFarewell(engine);
        }
        if (storeTicks != null) {
            storeTicks.cancel(false);
        }
        engineThread.halt();
        sockets.close();
        security.close();
        if (tracing != null) {
            tracing.close();
        }
        try {
            if (storage != null) {
                storage.close();
            }
        } catch (IOException e) {
            noteFailure("the store did not close cleanly: " + e.getMessage());
        }
        if (http != null) {
            http.close();
        }
        stopped.complete(Optional.ofNullable(failure));
    }

    private void sayFarewell(Engine running) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        if (network != null) {
            engineThread.execute(network::stop);
        }
        engineThread.execute(() -> running.stop(() -> done.complete(true)));
        if (!done.completeOnTimeout(false, FAREWELL_SECONDS, TimeUnit.SECONDS).join()) {
            LOG.warn("Stopping before the log has caught up; what it lacks was never confirmed");
        }
    }

    /** A broken invariant or a failed sync. Stopping is safe, because a restart recovers from what is on disk. */
    private void fail(Throwable cause) {
        engineThread.halt();
        ready = false;
        if (cause instanceof StoreFailure) {
            noteFailure("stopped because " + cause.getMessage());
        } else {
            LOG.error("Internal error", cause);
            noteFailure("stopped because of an internal error: " + cause);
        }
        new Thread(this::close, "waybill-stop").start();
    }

    private void noteFailure(String text) {
        if (failure == null) {
            failure = text;
        }
    }

    private static URI uri(String scheme, InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        return URI.create(scheme + "://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort());
    }
}
