package io.waybill.simulation;

import io.waybill.simulation.client.SimulatedClient;
import io.waybill.simulation.seed.SeededRandom;
import java.util.List;

/** The applications of one run. */
final class ClientSet {

    private final SeededRandom chance;
    private final List<SimulatedClient> all;

    /** Those that stay away until the calm, so that old messages pile up among the dead ones. */
    private final List<SimulatedClient> late;

    ClientSet(SeededRandom chance, List<SimulatedClient> all, List<SimulatedClient> late) {
        this.chance = chance;
        this.all = all;
        this.late = late;
    }

    SimulatedClient anyone() {
        return chance.pick(all);
    }

    void bringInLatecomers() {
        all.addAll(late);
    }

    void loseConnections() {
        all.forEach(SimulatedClient::lostConnection);
    }

    List<String> waiting() {
        return all.stream().filter(each -> !each.isDone()).map(String::valueOf).toList();
    }
}
