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

    final SeededRandom random;
    final Coverage coverage;
    final Clock clock;
    final PlantedBug bug;

    /** Null in a run whose applications check themselves against an oracle. */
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
        this.random = machine.random();
        this.coverage = machine.coverage();
        this.clock = machine.clock();
        this.bug = machine.bug();
        this.history = history;
        this.destinations = destinations;
        this.maxBodyBytes = maxBodyBytes;
    }

    Destination anyDestination() {
        if (temporaries.isEmpty() || !random.oneIn(5)) {
            return random.pick(destinations);
        }
        return temporaries.get(Math.max(0, temporaries.size() - random.among(1, 1, 2)));
    }

    /** A chance of misbehaving, which ends with the calm. */
    public boolean mishap(int odds) {
        return !calm && random.oneIn(odds);
    }
}
