package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One entry in the hands of one subscriber, from the decision to dispatch it until it is settled or given back. */
public final class Delivery implements Presentation {

    /**
     * Why a message is on a dead-letter queue.
     *
     * @param attempts how often it was delivered before
     * @param originalExpiresAtMs as its sender set it; the message itself now says how long its dead-letter queue keeps it
     */
    public record DeadLetter(
            Destination origin, Reason reason, @Nullable String cause, int attempts, long originalExpiresAtMs) {

        /** ActiveMQ Classic's {@code dlqDeliveryFailureCause}. */
        public @Nullable String failureCause() {
            return reason == Reason.EXPIRED
                    ? "java.lang.Throwable: Message Expired. Expiration:" + originalExpiresAtMs
                    : cause;
        }
    }

    final Seat seat;
    final Subscriber subscriber;
    final Dispatcher dispatcher;
    final long position;
    final Entry entry;
    final Group group;
    final long dispatchedAtMs;
    private final boolean firstOfGroup;

    /** Set from when the message is read until it is sent. */
    @Nullable
    Message message;
    /** Set once it is sent. */
    @Nullable
    MessageId id;

    @Nullable
    String groupName;

    private Destination destination;
    private @Nullable Destination originalDestination;
    private @Nullable DeadLetter deadLetter;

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
    /** Its client has rolled it back or recovered it at least once. */
    boolean retried;
    /** It has been acknowledged in a transaction, so rollbacks are what count its retries. */
    boolean transacted;
    /** The open transaction that acknowledged it. */
    @Nullable
    Transaction acknowledgedIn;

    /** Why it leaves when that transaction commits. */
    Reason settlesAs = Reason.ACKNOWLEDGED;

    Delivery(Seat seat, long position, Entry entry, Group group, boolean firstOfGroup, long dispatchedAtMs) {
        this.dispatchedAtMs = dispatchedAtMs;
        this.seat = seat;
        this.subscriber = seat.subscriber;
        this.dispatcher = seat.dispatcher;
        this.destination = dispatcher.destination();
        this.position = position;
        this.entry = entry;
        this.group = group;
        this.firstOfGroup = firstOfGroup;
    }

    @Override
    public long sequence() {
        return entry.lastRecord();
    }

    @Override
    public Destination destination() {
        return destination;
    }

    @Override
    public @Nullable Destination originalDestination() {
        return originalDestination;
    }

    @Override
    public Destination consumedFrom() {
        return dispatcher.destination();
    }

    @Override
    public int redeliveries() {
        return entry.attempts().deliveries();
    }

    @Override
    public boolean firstOfGroup() {
        return firstOfGroup;
    }

    @Override
    public long storedAtMs() {
        return entry.storedAtMs();
    }

    @Override
    public @Nullable DeadLetter deadLetter() {
        return deadLetter;
    }

    public boolean isExpiredAt(long wallMs) {
        return entry.isExpiredAt(wallMs);
    }

    /** For {@link SubscriberLink#deliver}, if the client gets it under another id than the message's own. */
    public void sentAs(MessageId wireId) {
        id = wireId;
    }

    public boolean wasSentAs(MessageId wireId) {
        return id != null && id.sameMessage(wireId);
    }

    /** Whether its subscriber has yet to settle it or give it back. */
    public boolean isHeld() {
        return held;
    }

    boolean wasSent() {
        return id != null;
    }

    void load(Bodies bodies) {
        bodies.load(dispatcher.destination(), entry, () -> held, this::loaded);
    }

    private void loaded(@Nullable Content content) {
        if (content != null) {
            message = content.message();
            destination = content.destination();
            originalDestination = content.originalDestination();
            deadLetter = content.deadLetter();
        }
    }

    /** Splits deliveries wherever one differs from the one before in that respect. */
    static List<List<Delivery>> runs(List<Delivery> deliveries, Function<Delivery, Object> respect) {
        List<List<Delivery>> runs = new ArrayList<>(1);
        int start = 0;
        for (int i = 1; i <= deliveries.size(); i++) {
            if (i == deliveries.size()
                    || !respect.apply(deliveries.get(i)).equals(respect.apply(deliveries.get(start)))) {
                runs.add(deliveries.subList(start, i));
                start = i;
            }
        }
        return runs;
    }
}
