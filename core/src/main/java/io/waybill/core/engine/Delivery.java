package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Entry;
import org.jspecify.annotations.Nullable;

/** One entry in the hands of one subscriber, from the decision to dispatch it until it is settled or given back. */
public final class Delivery {

    /** Why a message is on a dead-letter queue. It no longer expires, whatever its own header says. */
    public record DeadLetter(
            Destination origin, Reason reason, @Nullable String cause) {}

    final Subscriber subscriber;
    final long position;
    final Entry entry;
    final Group group;
    private final boolean firstOfGroup;

    /** Set from when the message is read until it is sent. */
    @Nullable
    Message message;
    /** Set once it is sent. */
    @Nullable
    MessageId id;

    private @Nullable DeadLetter deadLetter;
    private long storedAtMs;

    // The subscriber's list, in dispatch order.
    @Nullable
    Delivery previous;

    @Nullable
    Delivery next;

    boolean held;
    boolean usesCredit = true;
    /** The client has said that its application took it, since the last rollback. */
    boolean received;
    /** The application's latest look at it is already in the delivery count. */
    boolean counted;
    /** It has been acknowledged in a transaction, so rollbacks are what count its retries. */
    boolean transacted;
    /** The open transaction that acknowledged it. */
    @Nullable
    Transaction acknowledgedIn;

    Delivery(Subscriber subscriber, long position, Entry entry, Group group, boolean firstOfGroup) {
        this.subscriber = subscriber;
        this.position = position;
        this.entry = entry;
        this.group = group;
        this.firstOfGroup = firstOfGroup;
    }

    /** Positive, unique in its backlog, and the same at every delivery. Not ascending in dispatch order. */
    public long sequence() {
        return entry.note() != 0 ? entry.note() : entry.message();
    }

    /** Where it is consumed from, which for a dead letter is not where it was sent. */
    public Destination destination() {
        return subscriber.dispatcher.backlog.definition().destination();
    }

    /** How often an application may have seen it before. */
    public int redeliveries() {
        return entry.attempts().deliveries();
    }

    /** Whether the subscriber gains the message's group with it. */
    public boolean firstOfGroup() {
        return firstOfGroup;
    }

    public long storedAtMs() {
        return storedAtMs;
    }

    public @Nullable DeadLetter deadLetter() {
        return deadLetter;
    }

    boolean wasSent() {
        return id != null;
    }

    /** Takes the records that the entry names. */
    void load(LogRecord stored, @Nullable LogRecord note) {
        message = ((Change.Stored) stored.change()).message();
        storedAtMs = stored.timeMs();
        if (note != null) {
            Change.DeadLettered change = (Change.DeadLettered) note.change();
            deadLetter = new DeadLetter(change.origin(), note.reason(), change.cause());
        }
    }
}
