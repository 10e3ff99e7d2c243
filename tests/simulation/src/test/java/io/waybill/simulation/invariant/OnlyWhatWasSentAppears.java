package io.waybill.simulation.invariant;

import io.waybill.core.engine.Delivery;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.state.BrokerState;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.History;
import io.waybill.simulation.history.Inbox;
import io.waybill.simulation.history.Letter;
import io.waybill.simulation.history.Observer;
import io.waybill.simulation.history.Seat;
import java.util.Arrays;
import java.util.Objects;

/** Every delivery is, byte for byte, a message that was sent there, was asked for, and was neither refused nor rolled back. */
public record OnlyWhatWasSentAppears(History history) implements Observer {

    @Override
    public void delivering(Seat seat, Copy copy, Delivery delivery, Message message) {
        Message sent = copy.letter.message;
        Destination destination = sent.destination();
        boolean dead = copy.inbox.kind == Inbox.Kind.DEAD_LETTERS;
        if (dead != (delivery.deadLetter() != null) || !(dead || destination.equals(copy.inbox.destination))) {
            throw new Violation(this, copy + " is in the wrong place");
        }
        if (!copy.letter.matches(seat.subscription.selector())) {
            throw new Violation(this, copy + " does not match the selector of " + seat);
        }
        if (!Arrays.equals(sent.body().bytes(), message.body().bytes())
                || !destination.equals(message.destination())
                || !Objects.equals(sent.type(), message.type())) {
            throw new Violation(this, copy + " is not as it was sent");
        }
        check(copy.letter);
    }

    /** The refusal may come after the delivery. */
    @Override
    public void finished(BrokerState state) {
        history.letters.forEach(this::check);
    }

    private void check(Letter letter) {
        if (letter.chances == 0 && !letter.copies.isEmpty()) {
            throw new Violation(this, letter + " was refused or not committed, and was delivered");
        }
    }
}
