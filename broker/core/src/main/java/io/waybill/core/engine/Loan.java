package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.state.Tie;

/** A queue's message that another broker has been given. It keeps its place and holds its group until it is decided. */
public final class Loan {

    final Tie tie;
    final Reservation reservation;
    private boolean open = true;
    private boolean arrived;

    Loan(Tie tie, Reservation reservation) {
        this.tie = tie;
        this.reservation = reservation;
        reservation.dispatcher.groups.lent(reservation.group, tie.account());
        reservation.dispatcher.loans.opened(this);
    }

    /** Positive, and never used twice on this broker. */
    public long number() {
        return tie.number();
    }

    public Destination destination() {
        return tie.destination();
    }

    public long groupKey() {
        return tie.groupKey();
    }

    public boolean isOpen() {
        return open;
    }

    /** The other broker has stored it, so operators now see it there and not here. A restart forgets this. */
    public void arrived() {
        if (open && !arrived) {
            arrived = true;
            reservation.dispatcher.loans.arrived();
        }
    }

    public boolean hasArrived() {
        return arrived;
    }

    /** The record that settles it or gives it back is written. */
    void end() {
        open = false;
        reservation.dispatcher.loans.ended(this);
        reservation.group.loans--;
        reservation.end();
    }
}
