package io.waybill.simulation;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.simulation.client.BrowsingClient;
import io.waybill.simulation.client.BulkClient;
import io.waybill.simulation.client.ClientContext;
import io.waybill.simulation.client.ColourSelectors;
import io.waybill.simulation.client.ConsumerSource;
import io.waybill.simulation.client.DurableSource;
import io.waybill.simulation.client.FailingMedium;
import io.waybill.simulation.client.HungConsumer;
import io.waybill.simulation.client.Participant;
import io.waybill.simulation.client.QueueSource;
import io.waybill.simulation.client.SimulatedConsumer;
import io.waybill.simulation.client.SimulatedOperator;
import io.waybill.simulation.client.SimulatedProducer;
import io.waybill.simulation.client.TemporarySource;
import io.waybill.simulation.client.TopicSource;
import io.waybill.simulation.client.TransactedConsumer;
import io.waybill.simulation.client.TransactedProducer;
import io.waybill.simulation.disk.DiskDamage;
import io.waybill.simulation.disk.SimulatedDisk;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.SimulationHistory;
import io.waybill.simulation.seed.SeededRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Chooses the applications for a scenario. */
final class ClientMix {

    private final SeededRandom random;
    private final ClientContext context;
    private final SimulationHistory history;
    final ClientSet clients;
    private final List<Participant> all = new ArrayList<>();
    private final List<Participant> late = new ArrayList<>();

    ClientMix(
            Scenario scenario,
            SeededRandom random,
            ClientContext context,
            SimulationHistory history,
            SimulatedDisk disk) {
        this.random = random;
        this.context = context;
        this.history = history;
        for (int producers = random.between(1, 3); producers > 0; producers--) {
            String name = name("producer");
            all.add(random.oneIn(3) ? new TransactedProducer(context, name) : new SimulatedProducer(context, name));
        }
        List<Destination> destinations = scenario.destinations;
        for (int i = 0; i < destinations.size(); i++) {
            Destination destination = destinations.get(i);
            List<Destination> onward = List.copyOf(destinations.subList(i + 1, destinations.size()));
            if (destination.isTopic()) {
                addSubscribers(destination, onward);
            } else {
                addConsumers(destination, onward);
            }
            addUndertaker(scenario.of(destination).failures().deadLetters().queue());
        }
        if (random.oneIn(5)) {
            all.add(consumer(new TemporarySource(), List.of()));
        }
        all.add(new SimulatedOperator(context, name("operator")));
        if (scenario.hasDamage) {
            all.add(new FailingMedium(context, new DiskDamage(disk)));
        }
        if (scenario.hasBulk) {
            all.add(new BulkClient(context, name("bulk")));
        }
        clients = new ClientSet(random, all, late);
    }

    private void addSubscribers(Destination topic, List<Destination> onward) {
        for (int subscribers = random.between(1, 3); subscribers > 0; subscribers--) {
            String selector = ColourSelectors.orNone(random);
            boolean retroactive = random.oneIn(2);
            ConsumerSource source = random.oneIn(2)
                    ? new TopicSource(topic, selector, retroactive)
                    : new DurableSource(topic, selector, retroactive);
            all.add(consumer(source, onward));
        }
    }

    private void addConsumers(Destination queue, List<Destination> onward) {
        ObservedBacklog backlog = history.backlog(ObservedBacklog.Kind.QUEUE, queue.name(), queue);
        List<String> selectors = selectors();
        // An exclusive consumer would keep from the others what its own selector leaves.
        int oddsOfExclusive = random.among(SeededRandom.NEVER, SeededRandom.NEVER, 2);
        List<Participant> consumers = random.oneIn(8) ? late : all;
        for (String selector : selectors) {
            boolean exclusive = selector == null && random.oneIn(oddsOfExclusive);
            consumers.add(consumer(new QueueSource(backlog, selector, random.among(0, 0, 0, 1), exclusive), onward));
        }
        if (backlog.policy.failures().ackTimeoutMs() != DestinationPolicy.UNLIMITED) {
            all.add(new HungConsumer(context, name("hung"), new QueueSource(backlog, null, 0, false)));
        }
        if (random.oneIn(5)) {
            all.add(new BrowsingClient(context, name("onlooker"), backlog));
        }
    }

    /** One for each consumer, null for none. Between them they take everything. */
    private List<String> selectors() {
        boolean selective = random.oneIn(3);
        List<String> selectors =
                new ArrayList<>(selective && random.oneIn(2) ? ColourSelectors.ALL : Collections.singletonList(null));
        for (int more = random.below(3); more > 0; more--) {
            selectors.add(selective ? ColourSelectors.orNone(random) : null);
        }
        return selectors;
    }

    private void addUndertaker(Destination deadLetters) {
        ObservedBacklog backlog = history.backlog(ObservedBacklog.Kind.DEAD_LETTERS, deadLetters.name(), deadLetters);
        (random.oneIn(2) ? late : all).add(consumer(new QueueSource(backlog, null, 0, false), List.of()));
    }

    private SimulatedConsumer consumer(ConsumerSource source, List<Destination> onward) {
        String name = name("consumer");
        return random.oneIn(3)
                ? new TransactedConsumer(context, name, source, onward)
                : new SimulatedConsumer(context, name, source);
    }

    private String name(String role) {
        return role + (all.size() + late.size());
    }
}
