package io.waybill.simulation.history;

import java.util.ArrayList;
import java.util.List;

/** One message in one backlog, from its first delivery on. */
public final class ExpectedCopy {

    public final ObservedMessage sent;
    public final ObservedBacklog backlog;
    /** The broker's number for it, which a second copy of the same message would not share. */
    public final long sequence;

    /** It came back from a dead-letter queue. */
    public final boolean redriven;

    public final List<ObservedRejection> failures = new ArrayList<>();

    /** Null while nobody holds it. */
    public ObservedConsumer holder;
    /** The commit that was asked to settle it since its last delivery, unless that was refused. */
    public ObservedCommit commit;

    public long lastDeliveredAt;
    public long lastDeliveredAtMs;
    /** The selector of the consumer that it last went to, or null. */
    public String lastSelector;

    public long releasedAt;
    /** The deliveries that an application may have seen. */
    public int timesSeen;
    /** When the broker was asked to settle it since its last delivery, or 0. */
    public long settledAt;
    /** It was acknowledged rather than rejected. */
    public boolean consumed;
    /** When the broker said that its settling is safe, or 0. */
    public long confirmedAt;

    ExpectedCopy(ObservedMessage sent, ObservedBacklog backlog, long sequence, boolean redriven) {
        this.redriven = redriven;
        this.sent = sent;
        this.backlog = backlog;
        this.sequence = sequence;
    }

    public String group() {
        return sent.message.group();
    }

    /** A commit frees it before its answer comes. */
    public boolean isSurelyHeld() {
        return holder != null && commit == null;
    }

    /** Whether it is known to stand before the other in their backlog. */
    public boolean precedes(ExpectedCopy other) {
        return redriven == other.redriven && (redriven ? sequence < other.sequence : sent.precedes(other.sent));
    }

    /** The failure that ended its last delivery, or null. */
    public ObservedRejection lastFailure() {
        ObservedRejection last = failures.isEmpty() ? null : failures.get(failures.size() - 1);
        return last != null && last.at > lastDeliveredAt ? last : null;
    }

    public boolean isDurable() {
        return backlog.keeps(sent);
    }

    @Override
    public String toString() {
        return sent + " (record " + sequence + " in " + backlog + ")";
    }
}
