package io.waybill.simulation.invariant;

import io.waybill.core.engine.Delivery;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.state.BrokerState;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.MessageCopy;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedConsumer;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.history.SimulationHistory;
import java.util.Arrays;
import java.util.Objects;

/** Every delivery is, byte for byte, a message that was sent there, was asked for, and was neither refused nor rolled back. */
public record OnlyWhatWasSentAppears(SimulationHistory history) implements HistoryObserver {

    @Override
    public void delivering(ObservedConsumer seat, MessageCopy copy, Delivery delivery, Message message) {
        Message sent = copy.letter.message;
        Destination destination = sent.destination();
        boolean dead = copy.inbox.kind == ObservedBacklog.Kind.DEAD_LETTERS;
        if (dead != (delivery.deadLetter() != null) || !(dead || destination.equals(copy.inbox.destination))) {
            throw new InvariantViolation(this, copy + " is in the wrong place");
        }
        if (!copy.letter.matches(seat.subscription.selector())) {
            throw new InvariantViolation(this, copy + " does not match the selector of " + seat);
        }
        if (!Arrays.equals(sent.body().bytes(), message.body().bytes())
                || !destination.equals(message.destination())
                || !Objects.equals(sent.type(), message.type())) {
            throw new InvariantViolation(this, copy + " is not as it was sent");
        }
        check(copy.letter);
    }

    /** The refusal may come after the delivery. */
    @Override
    public void finished(BrokerState state) {
        history.letters.forEach(this::check);
    }

    private void check(ObservedMessage letter) {
        if (letter.chances == 0 && !letter.copies.isEmpty()) {
            throw new InvariantViolation(this, letter + " was refused or not committed, and was delivered");
        }
    }
}
