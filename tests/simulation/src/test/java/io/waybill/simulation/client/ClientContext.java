package io.waybill.simulation.client;

import io.waybill.core.message.Destination;
import io.waybill.core.port.Clock;
import io.waybill.simulation.history.SimulationHistory;
import io.waybill.simulation.process.BrokerProcess;
import io.waybill.simulation.process.PlantedBug;
import io.waybill.simulation.process.SimulatedMachine;
import io.waybill.simulation.seed.Coverage;
import io.waybill.simulation.seed.SeededRandom;
import java.util.ArrayList;
import java.util.List;

/** What all clients share. */
public final class ClientContext {

    final SeededRandom chance;
    final Coverage tally;
    final Clock clock;
    final PlantedBug sabotage;

    /** Null in a run whose applications keep their own books. */
    final SimulationHistory history;

    final List<Destination> destinations;
    /** Oldest first, those that have gone included. */
    final List<Destination> temporaries = new ArrayList<>();

    final int maxBodyBytes;

    public BrokerProcess broker;
    /** Nothing new is sent, and every consumer does its job. */
    public boolean calm;

    public ClientContext(
            SimulatedMachine machine, SimulationHistory history, List<Destination> destinations, int maxBodyBytes) {
        this.chance = machine.chance();
        this.tally = machine.tally();
        this.clock = machine.clock();
        this.sabotage = machine.sabotage();
        this.history = history;
        this.destinations = destinations;
        this.maxBodyBytes = maxBodyBytes;
    }

    Destination anyDestination() {
        if (temporaries.isEmpty() || !chance.oneIn(5)) {
            return chance.pick(destinations);
        }
        return temporaries.get(Math.max(0, temporaries.size() - chance.among(1, 1, 2)));
    }

    /** A chance of misbehaving, which ends with the calm. */
    public boolean mishap(int odds) {
        return !calm && chance.oneIn(odds);
    }
}
