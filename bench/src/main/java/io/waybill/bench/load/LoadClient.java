package io.waybill.bench.load;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQSslConnectionFactory;
import org.apache.activemq.ActiveMQXAConnection;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.transport.tcp.TcpTransport;
import org.apache.activemq.util.ServiceSupport;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.jspecify.annotations.Nullable;

/** The connections and threads of one run. The first failure on any of them ends the run's next wait. */
public final class LoadClient implements AutoCloseable {
    /** The cheapest settings for the client that leave the wire format and prefetch at their defaults. */
    public static final String DEFAULT_OPTIONS = "jms.copyMessageOnSend=false&jms.alwaysSessionAsync=false"
            + "&jms.watchTopicAdvisories=false"
            + "&ioBufferSize=65536&socketBufferSize=1048576";

    static final Duration STALL_LIMIT = Duration.ofSeconds(30);
    private static final Duration START_LIMIT = Duration.ofMinutes(3);
    private static final long CONNECT_RETRY_NS = 10_000_000;
    private static final long POLL_NS = 2_000_000;

    /** Work for a thread of the run. */
    interface Task {
        void run() throws JMSException, InterruptedException;
    }

    private final List<Integer> openWirePorts;
    private final int stompPort;
    private final String options;
    private final List<Socket> sockets = new ArrayList<>();
    private final List<ActiveMQConnection> connections = new ArrayList<>();
    private final List<Connection> amqpConnections = new ArrayList<>();
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private boolean spread;
    private @Nullable ActiveMQSslConnectionFactory tlsFactory;

    /** With several OpenWire ports, it connects as to a cluster: to the first that takes it. */
    public LoadClient(List<Integer> openWirePorts, int stompPort, String options) {
        this.openWirePorts = openWirePorts;
        this.stompPort = stompPort;
        this.options = options;
    }

    /** Its connections go to these brokers in turn, each to one. */
    public static LoadClient spreadOver(List<Integer> openWirePorts, String options) {
        var client = new LoadClient(openWirePorts, 0, options);
        client.spread = true;
        return client;
    }

    /** A default client whose connections go over TLS, and trust the certificate in this store. */
    public static LoadClient overTls(int port, Path trustStore, String password) {
        var factory = new ActiveMQSslConnectionFactory("ssl://127.0.0.1:" + port);
        try {
            factory.setTrustStore(trustStore.toString());
        } catch (Exception e) {
            throw new IllegalStateException("cannot trust " + trustStore + ": " + e.getMessage(), e);
        }
        factory.setTrustStorePassword(password);
        var client = new LoadClient(List.of(port), 0, "");
        client.tlsFactory = factory;
        return client;
    }

    /** Returns once a starting broker accepts a client: the same test for every broker, whatever it logs. */
    public void awaitBroker(BooleanSupplier brokerIsAlive) {
        awaitBroker(brokerIsAlive, true);
    }

    public void awaitBroker(BooleanSupplier brokerIsAlive, boolean overOpenWire) {
        long startNs = System.nanoTime();
        for (int attempt = 0; ; attempt++) {
            int port = openWirePorts.get(attempt % openWirePorts.size());
            try (var probe = (overOpenWire
                            ? new ActiveMQConnectionFactory(address(port) + "?" + options)
                            : amqpFactory())
                    .createConnection()) {
                probe.start();
                return;
            } catch (JMSException refused) {
                if (!brokerIsAlive.getAsBoolean()) {
                    throw new IllegalStateException("the broker exited while starting", refused);
                }
                if (System.nanoTime() - startNs > START_LIMIT.toNanos()) {
                    throw new IllegalStateException("no connection in " + START_LIMIT.toSeconds() + " s", refused);
                }
                LockSupport.parkNanos(CONNECT_RETRY_NS);
            }
        }
    }

    /** Opens a connection that only sends keep-alives. Its buffers are the small defaults, so thousands fit. */
    public void connectIdle() throws JMSException {
        connect(new ActiveMQConnectionFactory(url("jms.watchTopicAdvisories=false")))
                .start();
    }

    ActiveMQConnection connect() throws JMSException {
        return connect(factory());
    }

    ActiveMQXAConnection connectForXa() throws JMSException {
        return (ActiveMQXAConnection) connect(new ActiveMQXAConnectionFactory(url()));
    }

    /** Whoever opens a connection with it must close that too. */
    ActiveMQConnectionFactory factory() {
        return tlsFactory != null ? tlsFactory : new ActiveMQConnectionFactory(url());
    }

    String url() {
        return url(options);
    }

    boolean failsOver() {
        return openWirePorts.size() > 1 && !spread;
    }

    /** In a failover URL the connection's options stand outside, and those for a socket are marked as nested. */
    private String url(String query) {
        if (!failsOver()) {
            return address(openWirePorts.get(connections.size() % openWirePorts.size()))
                    + (query.isEmpty() ? "" : "?" + query);
        }
        return openWirePorts.stream().map(LoadClient::address).collect(Collectors.joining(",", "failover:(", ")?"))
                + Stream.of(query.split("&", -1))
                        .map(option -> option.startsWith("jms.") ? option : "nested." + option)
                        .collect(Collectors.joining("&"))
                + "&randomize=false&timeout=" + STALL_LIMIT.toMillis();
    }

    private static String address(int port) {
        return "tcp://127.0.0.1:" + port;
    }

    private ActiveMQConnection connect(ActiveMQConnectionFactory factory) throws JMSException {
        var connection = (ActiveMQConnection) factory.createConnection();
        connections.add(connection);
        connection.setExceptionListener(this::fail);
        connection.setClientInternalExceptionListener(this::fail);
        return connection;
    }

    /** To the OpenWire port, which must tell the protocols apart. Only the wait for a close is not the default. */
    Connection connectOverAmqp() throws JMSException {
        Connection connection = amqpFactory().createConnection();
        amqpConnections.add(connection);
        connection.setExceptionListener(this::fail);
        return connection;
    }

    private ConnectionFactory amqpFactory() {
        return new JmsConnectionFactory("amqp://127.0.0.1:" + openWirePorts.get(0) + "?jms.closeTimeout=5000");
    }

    Socket connectToStomp() throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), stompPort);
        sockets.add(socket);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) STALL_LIMIT.toMillis());
        return socket;
    }

    Thread spawn(String name, Task task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (JMSException | InterruptedException e) {
                        fail(e);
                    }
                },
                name);
        thread.setUncaughtExceptionHandler((unused, e) -> fail(e));
        thread.setDaemon(true);
        threads.removeIf(earlier -> !earlier.isAlive());
        threads.add(thread);
        thread.start();
        return thread;
    }

    void fail(Throwable cause) {
        failure.compareAndSet(null, cause);
    }

    /** Waits until {@code done}. Fails the run if {@code progress} stands still for {@link #STALL_LIMIT} first. */
    void await(BooleanSupplier done, LongSupplier progress, Supplier<String> stall) {
        long seen = progress.getAsLong();
        long seenNs = System.nanoTime();
        while (!done.getAsBoolean()) {
            throwIfFailed();
            LockSupport.parkNanos(POLL_NS);
            long latest = progress.getAsLong();
            if (latest != seen) {
                seen = latest;
                seenNs = System.nanoTime();
            } else if (System.nanoTime() - seenNs > STALL_LIMIT.toNanos()) {
                fail(new TimeoutException(stall.get() + ", and nothing moved for " + STALL_LIMIT.toSeconds() + " s"));
            }
        }
        throwIfFailed();
    }

    public void throwIfFailed() {
        Throwable cause = failure.get();
        if (cause != null) {
            throw new IllegalStateException(cause.toString(), cause);
        }
    }

    @Override
    public void close() throws JMSException {
        threads.forEach(Thread::interrupt);
        for (Socket socket : sockets) {
            try {
                socket.close();
            } catch (IOException e) {
                fail(e);
            }
        }
        for (Connection connection : amqpConnections) {
            connection.close();
        }
        for (ActiveMQConnection connection : connections) {
            if (failure.get() == null) {
                connection.close();
            } else {
                // A polite close would wait for a broker that may have stopped reading.
                TcpTransport socket = connection.getTransport().narrow(TcpTransport.class);
                if (socket != null) {
                    ServiceSupport.dispose(socket);
                }
                ServiceSupport.dispose(connection.getTransport());
            }
        }
    }
}
