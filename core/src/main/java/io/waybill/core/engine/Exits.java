package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Entry;
import org.jspecify.annotations.Nullable;

/** Decides where an entry goes when it is not simply consumed. */
final class Exits {

    /** A message is dead-lettered once it has crashed this many consumers that held nothing else. */
    static final int MAX_LONE_CRASHES = 7;

    private static final int MAX_CAUSE_CHARS = 4096;

    private final Journal journal;
    private final Dispatchers dispatchers;

    Exits(Journal journal, Dispatchers dispatchers) {
        this.journal = journal;
        this.dispatchers = dispatchers;
    }

    void expire(Dispatcher from, long position) {
        deadLetter(from, position, LogRecord.BROKER, Reason.EXPIRED, null);
    }

    /**
     * Moves a durable entry to the dead-letter queue, whatever that queue's limits, and drops any other. One that fails
     * on the dead-letter queue itself goes to its end, unless the consumer says that it has had it already.
     */
    void deadLetter(Dispatcher from, long position, long actor, Reason reason, @Nullable String cause) {
        Destination origin = from.backlog.definition().destination();
        Destination target = from.policy.deadLetter();
        boolean knownDeadLetter = reason == Reason.CLIENT_DUPLICATE && target.equals(origin);
        if (knownDeadLetter || !from.backlog.entries().has(position, Entry.DURABLE)) {
            journal.write(actor, reason, new Change.Settled(from.ref(position)));
        } else {
            int to = dispatchers.queue(target, actor).backlog.id();
            String kept = cause == null ? null : cause.substring(0, Math.min(cause.length(), MAX_CAUSE_CHARS));
            journal.write(actor, reason, new Change.DeadLettered(from.ref(position), to, origin, kept));
        }
    }

    /** Takes back a delivery that its subscriber did not settle. */
    void giveBack(Delivery delivery, Attempts attempts, Reason reason) {
        Dispatcher from = delivery.subscriber.dispatcher;
        long actor = delivery.subscriber.actor;
        journal.write(actor, reason, new Change.AttemptEnded(from.ref(delivery.position), attempts, false));
        from.released(delivery);
        if (attempts.charged() >= MAX_LONE_CRASHES) {
            String cause =
                    "Its consumer lost its connection " + attempts.charged() + " times while holding only this message";
            deadLetter(from, delivery.position, actor, Reason.RETRIES_EXHAUSTED, cause);
        }
    }
}
