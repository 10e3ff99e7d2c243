package io.waybill.simulation.client;

import io.waybill.core.engine.admin.Requester;
import io.waybill.core.port.Rights;
import io.waybill.core.status.Stall;
import io.waybill.simulation.disk.DiskDamage;
import io.waybill.simulation.seed.CoverageEvent;
import io.waybill.simulation.seed.SeededRandom;

/** Damages the disk in the storm. Then either all of it heals, or an operator skips what the stalls name. */
public final class FailingMedium implements Participant {

    private static final int ODDS_OF_SKIP_IN_STORM = 30;

    private final ClientContext context;
    private final SeededRandom random;
    private final DiskDamage damage;
    private final boolean heals;
    private final int oddsOfDamage;
    private final int oddsOfHealing;

    public FailingMedium(ClientContext context, DiskDamage damage) {
        this.context = context;
        this.random = context.random;
        this.damage = damage;
        this.heals = random.oneIn(2);
        this.oddsOfDamage = random.among(3, 20);
        this.oddsOfHealing = random.among(SeededRandom.NEVER, 200);
    }

    @Override
    public void step() {
        if (context.mishap(oddsOfDamage)) {
            damage.strikeLog(context.history.checkpointed(), context.history::damaged);
        }
        if (context.mishap(4 * oddsOfDamage)) {
            damage.strikeCopy();
        }
        if (context.mishap(oddsOfHealing) || (context.calm && heals)) {
            damage.healAll();
        }
        if (!heals && (context.calm || random.oneIn(ODDS_OF_SKIP_IN_STORM))) {
            context.broker
                    .engine()
                    .inspector()
                    .stalls(
                            Rights.ALL,
                            stalls -> stalls.stream()
                                    .filter(stall -> stall.kind() == Stall.Kind.DAMAGED)
                                    .forEach(stall -> skip(stall.damagedId())));
        }
    }

    private void skip(String id) {
        context.history.skipping(id);
        context.broker.engine().operator().skipDamaged(id, new Requester("operator"), refusal -> {
            if (refusal == null) {
                context.coverage.count(CoverageEvent.DAMAGE_SKIPPED);
            }
        });
    }

    @Override
    public void lostConnection() {}

    @Override
    public boolean isDone() {
        return true;
    }
}
