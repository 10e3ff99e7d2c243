package io.waybill.support.history;

import java.util.ArrayList;
import java.util.List;

/** A transaction, or one send or acknowledgement outside any, and what its client knows of how it ended. */
public final class UnitOfWork {
    enum Outcome {
        /** Nobody has asked for it to take effect. */
        OPEN,
        /** It was asked for, and no answer came: the reply was lost, or it is a JMS ack, which gets none. */
        IN_DOUBT,
        CONFIRMED,
        /** The application rolled it back, or was told for certain that its commit had failed. */
        ROLLED_BACK
    }

    final String connection;
    final String session;
    final int number;
    final boolean transacted;
    final long begunUs = EventClock.nowUs();
    final List<ProducedMessage> sent = new ArrayList<>();
    final List<SeenDelivery> received = new ArrayList<>();
    Outcome outcome = Outcome.OPEN;
    long askedUs = EventClock.NEVER;
    long endedUs = EventClock.NEVER;
    String remark = "";

    /** The session's name says which client it is, of which version and in which mode. */
    public UnitOfWork(String connection, String session, int number, boolean transacted) {
        this.connection = connection;
        this.session = session;
        this.number = number;
        this.transacted = transacted;
    }

    public String name() {
        return session + "/" + number;
    }

    public int receivedCount() {
        return received.size();
    }

    public boolean isEmpty() {
        return sent.isEmpty() && received.isEmpty();
    }

    boolean is(Outcome expected) {
        return outcome == expected;
    }

    boolean mayHaveTakenEffect() {
        return is(Outcome.IN_DOUBT) || is(Outcome.CONFIRMED);
    }

    @Override
    public String toString() {
        String how = is(Outcome.IN_DOUBT) && !transacted && sent.isEmpty() ? "ACKNOWLEDGED" : outcome.name();
        return "%s (%s at %s%s)"
                .formatted(name(), how, EventClock.show(endedUs), remark.isEmpty() ? "" : ": " + remark);
    }
}
