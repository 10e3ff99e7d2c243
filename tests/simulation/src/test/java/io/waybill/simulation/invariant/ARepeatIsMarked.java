package io.waybill.simulation.invariant;

import io.waybill.core.engine.Delivery;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.Observer;
import io.waybill.simulation.history.Seat;

/** What an application may have seen is marked as redelivered, whatever crashed in between. */
public record ARepeatIsMarked() implements Observer {

    @Override
    public void delivering(Seat seat, Copy copy, Delivery delivery, Message message) {
        if (copy.timesSeen > 0 && delivery.redeliveries() == 0) {
            throw new Violation(this, copy + " came again as new");
        }
    }
}
