package io.waybill.simulation;

import io.waybill.simulation.client.Participant;
import io.waybill.simulation.seed.SeededRandom;
import java.util.List;

/** The clients of one broker, and its bridges. */
final class ClientSet {

    private final SeededRandom random;
    private final List<Participant> all;

    /** Those that stay away until the calm, so that old messages pile up among the dead ones. */
    private final List<Participant> late;

    ClientSet(SeededRandom random, List<Participant> all, List<Participant> late) {
        this.random = random;
        this.all = all;
        this.late = late;
    }

    Participant anyone() {
        return random.pick(all);
    }

    void bringInLatecomers() {
        all.addAll(late);
    }

    void loseConnections() {
        all.forEach(Participant::lostConnection);
    }

    List<String> waiting() {
        return all.stream().filter(each -> !each.isDone()).map(String::valueOf).toList();
    }
}
