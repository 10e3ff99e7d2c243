package io.waybill.compatibility.history;

import static io.waybill.compatibility.fixture.Patience.await;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.apache.activemq.ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.util.ServiceSupport;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Fifteen stock clients on {@code failover:}. A sticky queue, a strict queue and a topic each have a plain, a pipelined
 * and a transacted producer, and a plain and a transacted consumer. Those of the topic subscribe durably.
 */
public final class Workload implements AutoCloseable {
    /** For the broker's waybill.yaml. Each broken connection costs an attempt, and no group is to be parked. */
    public static final String DESTINATIONS = """
            destinations:
              - queue: "*.strict"
                ordering: strict
                retry: {attempts: unlimited, delay: 10ms}
            """;

    /** Longer than a test's usual patience, since a backlog may have to drain first. */
    private static final Duration LIMIT = Duration.ofSeconds(90);

    /** So that a client leaves a frozen broker, or passes one by, within a fault's time. */
    private static final String TRANSPORT_OPTIONS =
            "?wireFormat.maxInactivityDuration=1500&wireFormat.maxInactivityDurationInitalDelay=1000";

    /**
     * The client's duplicate filter is off, so that the history has all that the broker sent. A session's own thread could pass on a message of the broken connection after the client has dropped those before
     * it, so the sessions have none.
     */
    private static final String OPTIONS = "?initialReconnectDelay=50&maxReconnectDelay=200"
            + "&jms.checkForDuplicates=false&jms.alwaysSessionAsync=false"
            + "&jms.watchTopicAdvisories=false&jms.prefetchPolicy.all=50"
            + "&jms.redeliveryPolicy.maximumRedeliveries=-1"
            + "&jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.redeliveryDelay=0";

    private final History history = new History();
    private final List<Connection> connections = new ArrayList<>();
    private final List<Producer> producers = new ArrayList<>();
    private final List<Consumer> consumers = new ArrayList<>();
    private final String url;

    private Workload(List<Integer> ports) {
        url = ports.stream()
                .map(port -> "tcp://127.0.0.1:" + port + TRANSPORT_OPTIONS)
                .collect(joining(",", "failover:(", ")" + OPTIONS));
    }

    /**
     * Connects the clients, and sets them to work.
     *
     * @param ports the OpenWire port of a broker, or of each node of a cluster
     * @param name one word, with which the names of its destinations and clients begin
     * @param pause what each producer leaves between two sends or transactions
     */
    public static Workload start(List<Integer> ports, String name, Duration pause) throws JMSException {
        Workload workload = new Workload(ports);
        try {
            workload.open(name + ".sticky", CLIENT_ACKNOWLEDGE, pause);
            workload.open(name + ".strict", INDIVIDUAL_ACKNOWLEDGE, pause);
            workload.open(Application.TOPIC + name + ".topic", CLIENT_ACKNOWLEDGE, pause);
            for (Application application : workload.everybody()) {
                application.start();
            }
        } catch (JMSException | RuntimeException e) {
            workload.close();
            throw e;
        }
        return workload;
    }

    /** Waits until each producer has had two more confirmations, and each inbox has had as many messages settled. */
    public void awaitProgress() {
        // The first may have been on its way before the call.
        int more = 2;
        Map<String, Long> before = successes();
        awaitNone("make no progress", () -> {
            Set<String> stuck = new TreeSet<>();
            successes().forEach((who, count) -> {
                if (count < before.get(who) + more) {
                    stuck.add(who);
                }
            });
            return List.copyOf(stuck);
        });
    }

    /** Sends and commits so far. It stands still while no broker confirms. */
    public long confirmations() {
        return producers.stream().mapToLong(each -> each.successes.get()).sum();
    }

    /** Stops the producers, lets the consumers take all that is left, and checks the history. The broker must be up. */
    public History finishAndCheck() {
        stop(producers);
        awaitNone(
                "have not been consumed",
                () -> producers.stream()
                        .flatMap(each -> each.lastLetters().stream())
                        .filter(last -> history.distanceTo(last) > 0)
                        .toList());
        stop(consumers);
        Checker.check(history);
        return history;
    }

    /** Needs no broker: the connections are broken off. */
    @Override
    public void close() {
        everybody().forEach(Application::abort);
        for (Connection connection : connections) {
            ServiceSupport.dispose(((ActiveMQConnection) connection).getTransport());
            try {
                connection.close();
            } catch (JMSException cannotSayGoodbye) {
                // Its threads have ended all the same.
            }
        }
    }

    private void open(String destination, int ackMode, Duration pause) throws JMSException {
        String prefix = destination.replace(Application.TOPIC, "");
        List<Consumer> pair = List.of(
                new Consumer(prefix + "-acks", history, connect(), ackMode, destination),
                new Consumer(prefix + "-commits", history, connect(), SESSION_TRANSACTED, destination));
        consumers.addAll(pair);
        pair.stream().map(each -> each.inbox).distinct().forEach(inbox -> history.owe(destination, inbox));
        for (Producer.Style style : Producer.Style.values()) {
            producers.add(new Producer(prefix + "-" + style, history, connect(), style, destination, pause));
        }
    }

    private Connection connect() throws JMSException {
        Connection connection = new ActiveMQConnectionFactory(url).createConnection();
        connections.add(connection);
        return connection;
    }

    /** By producer and by inbox, since one of a queue's consumers may hold all of its groups. */
    private Map<String, Long> successes() {
        return everybody().stream()
                .collect(toMap(
                        each -> each instanceof Consumer consumer ? "consumers of " + consumer.inbox : each.name,
                        each -> each.successes.get(),
                        Long::sum));
    }

    private void stop(List<? extends Application> some) {
        some.forEach(Application::stop);
        awaitNone(
                "do not stop",
                () -> some.stream()
                        .filter(each -> !each.hasStopped())
                        .map(each -> each.name)
                        .toList());
    }

    private void awaitNone(String complaint, Supplier<List<?>> laggards) {
        try {
            await(complaint).atMost(LIMIT).until(() -> {
                everybody().forEach(Application::requireHealth);
                return laggards.get().isEmpty();
            });
        } catch (ConditionTimeoutException e) {
            String behind = producers.stream()
                    .flatMap(each -> each.lastLetters().stream())
                    .filter(last -> history.distanceTo(last) > 0)
                    .map(last -> "\n  " + last + " was sent; the last to come were " + history.latestOfGroup(last))
                    .collect(joining());
            throw new AssertionError(
                    "These " + complaint + ": " + laggards.get() + ", after " + history.summary() + behind, e);
        }
    }

    private List<Application> everybody() {
        return Stream.<Application>concat(consumers.stream(), producers.stream())
                .toList();
    }
}
