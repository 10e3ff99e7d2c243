package io.waybill.simulation;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.simulation.client.BrowsingClient;
import io.waybill.simulation.client.ClientContext;
import io.waybill.simulation.client.ColourSelectors;
import io.waybill.simulation.client.ConsumerSource;
import io.waybill.simulation.client.DurableSource;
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
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.SimulationHistory;
import io.waybill.simulation.seed.SeededRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Chooses the applications for a scenario. */
final class ClientMix {

    private final SeededRandom chance;
    private final ClientContext world;
    private final SimulationHistory history;
    final ClientSet troupe;
    private final List<Participant> all = new ArrayList<>();
    private final List<Participant> late = new ArrayList<>();

    ClientMix(Scenario scenario, SeededRandom chance, ClientContext world, SimulationHistory history) {
        this.chance = chance;
        this.world = world;
        this.history = history;
        for (int producers = chance.between(1, 3); producers > 0; producers--) {
            String name = name("producer");
            all.add(chance.oneIn(3) ? new TransactedProducer(world, name) : new SimulatedProducer(world, name));
        }
        List<Destination> destinations = scenario.destinations;
        for (int i = 0; i < destinations.size(); i++) {
            Destination destination = destinations.get(i);
            List<Destination> onward = List.copyOf(destinations.subList(i + 1, destinations.size()));
            if (destination.isTopic()) {
                addSubscribers(destination, onward);
            } else {
                addWorkers(destination, onward);
            }
            addUndertaker(scenario.of(destination).failures().deadLetters().queue());
        }
        if (chance.oneIn(5)) {
            all.add(consumer(new TemporarySource(), List.of()));
        }
        all.add(new SimulatedOperator(world, name("operator")));
        troupe = new ClientSet(chance, all, late);
    }

    private void addSubscribers(Destination topic, List<Destination> onward) {
        for (int subscribers = chance.between(1, 3); subscribers > 0; subscribers--) {
            String selector = ColourSelectors.orNone(chance);
            boolean retroactive = chance.oneIn(2);
            ConsumerSource source = chance.oneIn(2)
                    ? new TopicSource(topic, selector, retroactive)
                    : new DurableSource(topic, selector, retroactive);
            all.add(consumer(source, onward));
        }
    }

    private void addWorkers(Destination queue, List<Destination> onward) {
        ObservedBacklog inbox = history.inbox(ObservedBacklog.Kind.QUEUE, queue.name(), queue);
        List<String> selectors = selectors();
        // An exclusive consumer would keep from the others what its own selector leaves.
        int oddsOfExclusive = chance.among(SeededRandom.NEVER, SeededRandom.NEVER, 2);
        List<Participant> workers = chance.oneIn(8) ? late : all;
        for (String selector : selectors) {
            boolean exclusive = selector == null && chance.oneIn(oddsOfExclusive);
            workers.add(consumer(new QueueSource(inbox, selector, chance.among(0, 0, 0, 1), exclusive), onward));
        }
        if (inbox.policy.failures().ackTimeoutMs() != DestinationPolicy.UNLIMITED) {
            all.add(new HungConsumer(world, name("hung"), new QueueSource(inbox, null, 0, false)));
        }
        if (chance.oneIn(5)) {
            all.add(new BrowsingClient(world, name("onlooker"), inbox));
        }
    }

    /** One for each worker, null for none. Between them they take everything. */
    private List<String> selectors() {
        boolean selective = chance.oneIn(3);
        List<String> selectors =
                new ArrayList<>(selective && chance.oneIn(2) ? ColourSelectors.ALL : Collections.singletonList(null));
        for (int more = chance.below(3); more > 0; more--) {
            selectors.add(selective ? ColourSelectors.orNone(chance) : null);
        }
        return selectors;
    }

    private void addUndertaker(Destination deadLetters) {
        ObservedBacklog inbox = history.inbox(ObservedBacklog.Kind.DEAD_LETTERS, deadLetters.name(), deadLetters);
        (chance.oneIn(2) ? late : all).add(consumer(new QueueSource(inbox, null, 0, false), List.of()));
    }

    private SimulatedConsumer consumer(ConsumerSource source, List<Destination> onward) {
        String name = name("consumer");
        return chance.oneIn(3)
                ? new TransactedConsumer(world, name, source, onward)
                : new SimulatedConsumer(world, name, source);
    }

    private String name(String role) {
        return role + (all.size() + late.size());
    }
}
