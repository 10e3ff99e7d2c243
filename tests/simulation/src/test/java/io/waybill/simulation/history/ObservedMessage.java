package io.waybill.simulation.history;

import io.waybill.core.message.Message;
import java.util.ArrayList;
import java.util.List;

/** A message that an application made, and what its sender knows of it. Moments are {@link SimulationHistory#now} values. */
public final class ObservedMessage {

    public final Message message;
    /** Whatever was delivered of it, anywhere. */
    public final List<ExpectedCopy> copies = new ArrayList<>();

    public long firstSentAt;
    public long lastSentAt;
    /** Its sends, or the commits of them, that were not refused. */
    public int chances;
    /** 0 until it is confirmed. */
    public long confirmedAt;
    /** The ledger counted it as dropped at a limit. */
    public boolean dropped;

    /** Its record, or a note about it, has been damaged on disk. */
    public boolean damaged;

    /** An operator has asked for it to be skipped. */
    public boolean skipped;

    ObservedMessage(Message message) {
        this.message = message;
    }

    /** Whether its sender may count on it being stored before the other. A resend may have been its first arrival. */
    public boolean precedes(ObservedMessage other) {
        return lastSentAt < other.firstSentAt
                && message.id().producer().equals(other.message.id().producer());
    }

    public boolean wasConfirmedBefore(long moment) {
        return confirmedAt != 0 && confirmedAt < moment;
    }

    /** A selector is a type that messages can have, or null for any. */
    public boolean matches(String selector) {
        return selector == null || selector.equals(message.type());
    }

    public boolean expires() {
        return message.expiresAtMs() != 0;
    }

    @Override
    public String toString() {
        return (message.persistent() ? "persistent " : "non-persistent ")
                + message
                + (message.group() == null ? "" : " in group " + message.group());
    }
}
