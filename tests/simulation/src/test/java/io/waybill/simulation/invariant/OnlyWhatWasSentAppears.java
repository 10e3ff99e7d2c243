package io.waybill.simulation.invariant;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.state.BrokerState;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedConsumer;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.history.SimulationHistory;
import java.util.Arrays;
import java.util.Objects;

/** Every delivery is, byte for byte, a message that was sent there, was asked for, and was neither refused nor rolled back. */
public record OnlyWhatWasSentAppears(SimulationHistory history) implements HistoryObserver {

    @Override
    public void delivering(ObservedConsumer consumer, ExpectedCopy copy, Delivery delivery, Message message) {
        Message original = copy.sent.message;
        Destination destination = original.destination();
        boolean dead = copy.backlog.kind == ObservedBacklog.Kind.DEAD_LETTERS;
        // The damage may be to its note, without which it goes out like a message that was moved.
        boolean lacksNote = dead && copy.sent.damaged && delivery.deadLetter() == null;
        if ((dead != (delivery.deadLetter() != null) && !lacksNote)
                || !(dead || destination.equals(copy.backlog.destination))) {
            throw new InvariantViolation(this, copy + " is in the wrong place");
        }
        if (!copy.sent.matches(consumer.subscription.selector())) {
            throw new InvariantViolation(this, copy + " does not match the selector of " + consumer);
        }
        if (!Arrays.equals(original.body().bytes(), message.body().bytes())
                || !(lacksNote || destination.equals(message.destination()))
                || !Objects.equals(original.type(), message.type())) {
            throw new InvariantViolation(this, copy + " is not as it was sent");
        }
        check(copy.sent);
    }

    /** The refusal may come after the delivery. */
    @Override
    public void finished(BrokerState state) {
        history.sentMessages.forEach(this::check);
    }

    private void check(ObservedMessage sent) {
        if (sent.chances == 0 && !sent.copies.isEmpty()) {
            throw new InvariantViolation(this, sent + " was refused or not committed, and was delivered");
        }
    }
}
