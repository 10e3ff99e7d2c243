package io.waybill.simulation;

import io.waybill.simulation.chance.Chance;
import io.waybill.simulation.client.Application;
import java.util.List;

/** The applications of one run. */
final class Troupe {

    private final Chance chance;
    private final List<Application> all;

    /** Those that stay away until the calm, so that old messages pile up among the dead ones. */
    private final List<Application> late;

    Troupe(Chance chance, List<Application> all, List<Application> late) {
        this.chance = chance;
        this.all = all;
        this.late = late;
    }

    Application anyone() {
        return chance.pick(all);
    }

    void bringInLatecomers() {
        all.addAll(late);
    }

    void loseConnections() {
        all.forEach(Application::lostConnection);
    }

    List<String> waiting() {
        return all.stream().filter(each -> !each.isDone()).map(String::valueOf).toList();
    }
}
