package io.waybill.support.load;

import static io.waybill.support.waiting.Timeouts.await;
import static java.util.stream.Collectors.toSet;

import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.history.Checker;
import io.waybill.support.history.ClientHistory;
import io.waybill.support.history.Disruption;
import io.waybill.support.history.MessageSource;
import io.waybill.support.history.MessageSource.Policy;
import io.waybill.support.history.Violation;
import io.waybill.support.history.Violation.Kind;
import io.waybill.support.load.LoadContext.Phase;
import io.waybill.support.network.LinkProxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** The {@link LoadClients} at work on one broker, a cluster or a network. A seed fixes their choices, but not their timing. */
public final class Workload implements AutoCloseable {
    /** For each broker's waybill.yaml. Each broken connection costs an attempt, and no group is to be parked. */
    public static final String DESTINATIONS = """
            destinations:
              - queue: "*.acks-strict,*.commits-strict,*.solo0-strict,*.solo1-strict"
                ordering: strict
                retry: {attempts: unlimited, delay: 10ms}
              - queue: "*.lagging"
                stall-after: none
            """;

    /** For a waybill.yaml. AMQP clients then use the OpenWire port, which a restart keeps. */
    public static final String ONE_PORT = "listeners: ['auto://127.0.0.1:0']\n";

    /** Twice the longest pause that the stock client makes before it reconnects. */
    private static final Duration STALL = Duration.ofSeconds(Long.getLong("faults.stallSeconds", 60));

    private static final long POLL_MS = 25;
    private static final int POLLS_PER_LOOK_AT_DEAD_LETTERS = 60;
    private static final int SHOWN_OF_EACH_KIND = 3;

    public final ClientHistory history = new ClientHistory();

    private final String name;
    private final long seed;
    private final List<LoadTarget> targets;
    private final LoadContext context;
    private final LoadClients clients;
    private final Map<String, MessageSource> sources = new HashMap<>();
    private final BrokerContents brokers;
    private final List<Disruption> inForce = new ArrayList<>();
    private final Set<Application> stalledApplications = new HashSet<>();
    private int stalls;
    private boolean checked;

    private Workload(String name, List<LoadTarget> targets, Pace pace, long seed) {
        this.name = name;
        this.seed = seed;
        this.targets = targets;
        context = new LoadContext(history, new LoadDestinations(name), pace, new AtomicReference<>(Phase.STEADY));
        clients = new LoadClients(context, targets, new SplittableRandom(seed));
        brokers = new BrokerContents(targets, context.destinations(), sources, history);
    }

    /**
     * Connects the clients and sets them to work. Nothing is sent before every subscription exists.
     *
     * @param name one word, with which the names of its destinations begin
     */
    public static Workload start(String name, List<LoadTarget> targets, Pace pace, long seed) throws Exception {
        Workload workload = new Workload(name, targets, pace, seed);
        try {
            workload.open();
        } catch (Exception | AssertionError e) {
            workload.close();
            throw e;
        }
        return workload;
    }

    /** Call it before a fault that may break the connections to these targets. It lasts until the next progress. */
    public void expectFault(String description, LoadTarget... broken) {
        List<LoadTarget> all = List.of(broken);
        Set<String> spared = clients.connections.stream()
                .filter(each -> !all.contains(each.target))
                .map(each -> each.name)
                .collect(toSet());
        expectFault(
                description,
                clients.applications.stream()
                        .map(each -> each.role.connection())
                        .filter(each -> !spared.contains(each))
                        .collect(toSet()));
    }

    /** The clients' links to one process. */
    public List<LinkProxy> linksTo(BrokerFixture process) {
        return clients.connections.stream()
                .filter(each -> each.links.containsKey(process))
                .map(each -> each.links.get(process))
                .toList();
    }

    /** Waits until every client has been served again, while a fault is still in force. */
    public void awaitService() throws Exception {
        long sinceUs = ClientHistory.nowUs();
        awaitApplications("is not served", each -> each.lastSuccessUs > sinceUs);
        connections().forEach(each -> each.wasCut = false);
    }

    /** For before their links break again, as {@link ClientConnection#survives} explains. */
    public void awaitAmqpService() throws Exception {
        long sinceUs = ClientHistory.nowUs();
        List<String> amqp = connections().stream()
                .filter(ClientConnection::isAmqp)
                .map(each -> each.name)
                .toList();
        awaitApplications(
                "is not served", each -> !amqp.contains(each.role.connection()) || each.lastSuccessUs > sinceUs);
    }

    /**
     * Waits until every client has been served again, and all that was confirmed by then is processed. What stands
     * still is recorded as a stall, since the next fault might free it and so hide it.
     */
    public void awaitProgress() throws Exception {
        awaitService();
        enter(Phase.CATCH_UP);
        awaitProcessing(source -> source.policy() != Policy.LAGS && source.policy() != Policy.ALWAYS_FAILS);
        enter(Phase.STEADY);
        inForce.forEach(Disruption::end);
        inForce.clear();
    }

    /** Waits for that many more confirmed sends, however slowly they come, or else for the condition. */
    public void workFor(int sends, Callable<Boolean> orUntil) throws Exception {
        long goal = history.confirmedSends() + sends;
        if (!awaitZero(() -> orUntil.call() ? 0 : Math.max(0, goal - history.confirmedSends()))) {
            history.report(Kind.STALL, "No send was confirmed for " + STALL.toSeconds() + " s");
        }
    }

    /** Stops the sending, lets the consumers take all that is left, and checks the history. The brokers must be up. */
    public void finishAndCheck() throws Exception {
        awaitProgress();
        enter(Phase.DRAIN);
        long sinceUs = ClientHistory.nowUs();
        awaitApplications("does not end its work", each -> each.lastStepUs > sinceUs);
        awaitProcessing(any -> true);
        // Twice, since a message may cross a bridge between the looks at its two ends.
        boolean empty = awaitZero(() -> brokers.held() + brokers.held());
        clients.applications.forEach(Application::stop);
        awaitApplications("does not stop", Application::hasStopped);
        brokers.noteDeadLetters();
        if (!empty) {
            brokers.noteWhatIsLeft();
        }
        check();
    }

    /** Needs no broker: the connections are broken off. */
    @Override
    public void close() throws Exception {
        if (!checked) {
            System.out.println(name + " ended early. See " + FailureFiles.keep(name, history, List.of(), targets));
        }
        clients.applications.forEach(Application::stop);
        for (Application application : clients.applications) {
            application.close();
        }
        clients.connections.parallelStream().forEach(ClientConnection::breakOff);
        for (ClientConnection connection : clients.connections) {
            for (LinkProxy link : connection.links.values()) {
                link.close();
            }
        }
    }

    void expectFault(String description, Set<String> connections) {
        inForce.add(history.disrupting(description, connections));
    }

    void enter(Phase phase) {
        context.phase().set(phase);
    }

    List<ClientConnection> connections() {
        return clients.connections;
    }

    /** How often a wait has run out. */
    int stalls() {
        return stalls;
    }

    private void open() throws Exception {
        clients.create();
        // In a cluster, a client's first link may break, or be barred.
        if (targets.stream().anyMatch(target -> target.processes().size() > 1)) {
            expectFault("The clients look for a node", targets.toArray(LoadTarget[]::new));
        }
        for (Application application : clients.applications) {
            application.open();
            if (application.role.source() != null) {
                sources.put(application.role.source().name(), application.role.source());
            }
        }
        await("every broker to know of the subscriptions").until(brokers::allKnowOfTheSubscriptions);
        clients.applications.forEach(Application::start);
    }

    private void check() throws Exception {
        List<Violation> violations = Checker.violations(history);
        checked = true;
        String figures = "%s, seed %d: %s, violations %s"
                .formatted(
                        name, seed, history.counts(), violations.isEmpty() ? "none" : Checker.countByKind(violations));
        System.out.println(figures);
        if (!violations.isEmpty()) {
            Path folder = FailureFiles.keep(name, history, violations, targets);
            throw new AssertionError("The history breaks a promise. The violations, faults and logs are in " + folder
                    + "\n" + figures + Checker.describe(violations, SHOWN_OF_EACH_KIND));
        }
    }

    private void awaitProcessing(Predicate<MessageSource> which) throws Exception {
        long beforeUs = ClientHistory.nowUs();
        int[] polls = {0};
        boolean processed = awaitZero(() -> {
            if (++polls[0] % POLLS_PER_LOOK_AT_DEAD_LETTERS == 0) {
                brokers.noteDeadLetters();
            }
            return (long) history.unprocessed(beforeUs, which);
        });
        if (!processed) {
            history.stalled(beforeUs, which);
        }
    }

    private void awaitApplications(String complaint, Predicate<Application> done) throws Exception {
        Predicate<Application> late = each -> !stalledApplications.contains(each) && !done.test(each);
        Callable<Long> awaited = () -> {
            clients.applications.forEach(each -> each.awaited = late.test(each));
            return clients.applications.stream().filter(each -> each.awaited).count();
        };
        if (!awaitZero(awaited)) {
            for (Application each : clients.applications.stream().filter(late).toList()) {
                history.report(Kind.STALL, each.name + " " + complaint + ", in " + each.where());
                stalledApplications.add(each);
            }
        }
    }

    /** Returns false once the figure has not fallen for as long as makes a stall. */
    private boolean awaitZero(Callable<Long> figure) throws Exception {
        long lowest = Long.MAX_VALUE;
        long sinceNs = 0;
        for (long now = figure.call(); now > 0; now = figure.call()) {
            clients.applications.forEach(Application::requireHealth);
            if (now < lowest) {
                lowest = now;
                sinceNs = System.nanoTime();
            } else if (System.nanoTime() - sinceNs > STALL.toNanos()) {
                stalls++;
                return false;
            }
            Thread.sleep(POLL_MS);
        }
        clients.applications.forEach(Application::requireHealth);
        return true;
    }
}
