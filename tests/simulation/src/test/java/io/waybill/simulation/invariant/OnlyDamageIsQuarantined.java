package io.waybill.simulation.invariant;

import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedMessage;

/** Damage costs no message but those whose bytes it touched. */
public record OnlyDamageIsQuarantined() implements HistoryObserver {

    @Override
    public void quarantined(ObservedMessage sent) {
        if (!sent.damaged) {
            throw new InvariantViolation(this, sent + " is intact, and was quarantined");
        }
    }
}
