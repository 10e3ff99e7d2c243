package io.waybill.compatibility.load;

import io.waybill.compatibility.fixture.ClientVersion;
import io.waybill.compatibility.history.Source;
import io.waybill.compatibility.history.Source.Policy;
import io.waybill.compatibility.load.Application.Role;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * Who takes part in the load. In each client version, every consumer mode has a session on each kind of queue and a
 * durable subscription, on connections with many sessions. It also has a connection to itself, on a source that the
 * seed chooses.
 */
final class Clients {
    private static final List<ClientVersion> VERSIONS = List.of(ClientVersion.V6_3_3, ClientVersion.V5_15_12);
    private static final Set<Mode> CONSUMERS = EnumSet.range(Mode.AUTO_RECEIVE, Mode.TX_CONSUME_AND_SEND_MANY);

    final List<ClientConnection> connections = new ArrayList<>();
    final List<Application> applications = new ArrayList<>();

    private final Context context;
    private final Destinations destinations;
    private final List<Target> targets;
    private final SplittableRandom random;

    Clients(Context context, List<Target> targets, SplittableRandom random) {
        this.context = context;
        this.targets = targets;
        this.random = random;
        destinations = context.destinations();
    }

    /** With two targets, producers are at both and most of a queue's consumers at one, so that messages cross. */
    void create() throws Exception {
        for (ClientVersion version : VERSIONS) {
            addConsumersThatShareConnections(version);
            addConsumersWithOneSession(version);
            addProducers(version);
            Source solo = destinations.solo(VERSIONS.indexOf(version));
            add(connect("solo", version, anyTarget(), false), Mode.TX_CONSUME_MANY, solo, true);
            add(connect("pair", version, anyTarget(), false), Mode.TX_CONSUME_MANY, destinations.pair(), true);
        }
        ClientVersion one = VERSIONS.get(random.nextInt(2));
        ClientVersion other = VERSIONS.get(1 - VERSIONS.indexOf(one));
        add(connect("lagging", one, anyTarget(), false), Mode.TX_CONSUME_MANY, destinations.lagging(), true);
        ClientConnection failing = connect("failing", other, anyTarget(), false);
        add(failing, Mode.TX_CONSUME_ONE, destinations.failing(), false);
        add(failing, Mode.AUTO_LISTENER, destinations.failing(), false);
        Role role = new Role(failing.name, Mode.SEND, null, false);
        applications.add(new FailingProducer(role, new JmsSession(failing, Mode.SEND, null), context, random.split()));
        if (context.pace().xaAndStomp()) {
            addXa(one, Policy.STICKY);
            addXa(other, Policy.STRICT);
            addStomp(Mode.STOMP_TX, Policy.STICKY);
            // Only a queue with a retry policy survives a NACK.
            addStomp(Mode.STOMP, Policy.STRICT);
        }
    }

    private void addConsumersThatShareConnections(ClientVersion version) throws IOException {
        for (Policy policy : Destinations.QUEUE_POLICIES) {
            Target target = targets.get(Destinations.QUEUE_POLICIES.indexOf(policy) % targets.size());
            ClientConnection shared = connect(policy.name().toLowerCase(Locale.ROOT), version, target, false);
            CONSUMERS.forEach(mode -> add(shared, mode, destinations.queue(policy, mode.isTransacted()), false));
        }
        ClientConnection shared = connect("durable", version, subscribersTarget(), true);
        CONSUMERS.forEach(mode -> add(shared, mode, subscription(shared, mode), false));
    }

    private void addConsumersWithOneSession(ClientVersion version) throws IOException {
        for (Mode mode : CONSUMERS) {
            String name = "own" + connections.size();
            int kind = random.nextInt(Destinations.QUEUE_POLICIES.size() + 1);
            if (kind == Destinations.QUEUE_POLICIES.size()) {
                ClientConnection own = connect(name, version, subscribersTarget(), true);
                add(own, mode, subscription(own, mode), true);
            } else {
                boolean amongTransactions = mode.isTransacted() != (random.nextInt(4) == 0);
                Source queue = destinations.queue(Destinations.QUEUE_POLICIES.get(kind), amongTransactions);
                add(connect(name, version, anyTarget(), false), mode, queue, true);
            }
        }
    }

    private void addProducers(ClientVersion version) throws IOException {
        int first = VERSIONS.indexOf(version);
        ClientConnection shared = connect("producers", version, targets.get(first % targets.size()), false);
        for (Mode mode : List.of(Mode.SEND, Mode.TX_SEND_ONE, Mode.TX_SEND_MANY)) {
            add(shared, mode, null, false);
        }
        if (version == ClientVersion.V6_3_3) {
            add(shared, Mode.SEND_PIPELINED, null, false);
        }
        Target other = targets.get((first + 1) % targets.size());
        add(connect("producer", version, other, false), Mode.TX_SEND_MANY, null, true);
    }

    private void addXa(ClientVersion version, Policy policy) throws IOException {
        ClientConnection own = new ClientConnection("xa", version, targets.get(0), true, false);
        connections.add(own);
        Source queue = destinations.queue(policy, true);
        Role role = new Role(own.name, Mode.XA, queue, true);
        applications.add(new XaWorker(role, new XaSession(own, queue), context, random.split()));
    }

    private void addStomp(Mode mode, Policy policy) throws Exception {
        Source queue = destinations.queue(policy, true);
        StompSession session = new StompSession(targets.get(0).serving().call(), mode, queue);
        Role role = new Role(mode.name().toLowerCase(Locale.ROOT), mode, queue, true);
        applications.add(new Worker(role, session, context, random.split()));
    }

    private void add(ClientConnection connection, Mode mode, Source source, boolean alone) {
        if (source != null) {
            context.history().declare(source);
        }
        Role role = new Role(connection.name, mode, source, alone);
        JmsSession session = new JmsSession(connection, mode, source);
        applications.add(
                switch (mode) {
                    case AUTO_LISTENER -> new ListeningConsumer(role, session, context, random.split());
                    case SEND_PIPELINED -> new PipelinedProducer(role, session, context, random.split());
                    default -> new Worker(role, session, context, random.split());
                });
    }

    private ClientConnection connect(String name, ClientVersion version, Target target, boolean durable)
            throws IOException {
        // A client id must differ from those of other loads on the same broker.
        String unique = durable ? destinations.prefix() + "-" + name : name;
        ClientConnection connection = new ClientConnection(unique, version, target, false, durable);
        connections.add(connection);
        return connection;
    }

    private Source subscription(ClientConnection connection, Mode mode) {
        return destinations.subscription(connection.name + "-" + mode);
    }

    /** They are all at one broker, so that a bridge that has heard of one of them serves them all. */
    private Target subscribersTarget() {
        return targets.get(targets.size() - 1);
    }

    private Target anyTarget() {
        return targets.get(random.nextInt(targets.size()));
    }
}
