package io.waybill.openwire.session;

import io.waybill.core.engine.Delivery;
import io.waybill.core.engine.Subscriber;
import io.waybill.core.engine.Transaction;
import io.waybill.core.record.Reason;
import io.waybill.core.text.OneLine;
import io.waybill.openwire.codec.Command.MessageAck;
import io.waybill.openwire.codec.Command.RemoveInfo;
import io.waybill.openwire.codec.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out which deliveries a consumer means when it acknowledges, and which it had seen when it closes. */
final class Consumer implements Recipient {

    private static final Logger LOG = LoggerFactory.getLogger(Consumer.class);

    private final Subscriber subscriber;
    private boolean settlesOutOfOrder;
    private boolean warnedOfMismatch;

    Consumer(Subscriber subscriber) {
        this.subscriber = subscriber;
    }

    @Override
    public boolean acknowledge(MessageAck ack, @Nullable Transaction transaction) {
        // The first is looked up first, because the search goes on from where it last ended.
        Delivery first = ack.first() == null ? null : subscriber.find(ack.first());
        Delivery last = subscriber.find(ack.last());
        if (last == null) {
            return false;
        }
        List<Delivery> range = namesOnlyItsLast(ack) ? List.of(last) : subscriber.between(first, last);
        // A range that holds more than the client counted takes in messages that it has not seen: it was made before a
        // failover, or the client reordered them. In a transaction the 5.8 client leaves expired messages uncounted.
        boolean matches = !range.isEmpty()
                && (range.size() <= Math.max(1, ack.count()) || (transaction != null && first != null));
        if (!matches) {
            range = first == null ? List.of(last) : List.of(first, last);
            if (transaction == null && ack.count() > range.size()) {
                warnOfMismatch(ack);
            }
        }
        switch (ack.kind()) {
            case DELIVERED -> {
                if (isAnOldClientsExpiry(ack, last)) {
                    subscriber.reject(range, Reason.EXPIRED, null);
                } else {
                    subscriber.received(last);
                }
            }
            case REDELIVERED -> subscriber.retriedLocally(range);
            case STANDARD, UNMATCHED -> subscriber.acknowledge(range, transaction);
            case INDIVIDUAL -> {
                settlesOutOfOrder = true;
                subscriber.acknowledge(range, transaction);
            }
            case EXPIRED -> subscriber.reject(range, Reason.EXPIRED, null);
            case POISON -> {
                Failure cause = ack.poisonCause();
                subscriber.reject(range, poisonReason(cause), cause == null ? null : cause.toString());
            }
        }
        return matches;
    }

    /** The client has forgotten the rest, and which they are can only be guessed, so this may stall the consumer. */
    private void warnOfMismatch(MessageAck ack) {
        if (!warnedOfMismatch) {
            warnedOfMismatch = true;
            LOG.warn(
                    "Consumer {} acknowledged {} messages in another order than they were sent to it. Those that it"
                            + " did not name may stay held, and use its prefetch, until it closes. The stock client"
                            + " reorders with alwaysSessionAsync=false, messagePrioritySupported or"
                            + " nonBlockingRedelivery; with those, acknowledge each message by itself",
                    OneLine.of(ack.consumer().toString()),
                    ack.count());
        }
    }

    /**
     * The 5.8 client has no EXPIRED acknowledgement. It reports the one message as delivered, without the first id that
     * a real report has, and never settles it. That is only a hint, so the broker's clock has to agree.
     */
    private static boolean isAnOldClientsExpiry(MessageAck ack, Delivery delivery) {
        return ack.first() == null
                && ack.transaction() == null
                && ack.count() == 1
                && delivery.isExpiredAt(System.currentTimeMillis());
    }

    private static boolean namesOnlyItsLast(MessageAck ack) {
        return switch (ack.kind()) {
            case DELIVERED, INDIVIDUAL -> true;
            case EXPIRED -> ack.first() == null;
            case STANDARD, UNMATCHED, REDELIVERED, POISON -> false;
        };
    }

    /** The client's own verdicts are plain Throwables, and only their text tells them apart. */
    private static Reason poisonReason(@Nullable Failure cause) {
        if (cause == null || !cause.className().equals("java.lang.Throwable")) {
            return Reason.REJECTED;
        }
        String text = cause.text();
        if (text.startsWith("Suppressing duplicate delivery") || text.startsWith("Duplicate ")) {
            return Reason.CLIENT_DUPLICATE;
        }
        return text.contains("redelivery policy limit") || text.contains("RedeliveryPolicy limit")
                ? Reason.RETRIES_EXHAUSTED
                : Reason.REJECTED;
    }

    @Override
    public void pull(long timeoutMs) {
        subscriber.pull(timeoutMs == 0 ? Subscriber.WAIT_FOREVER : Math.max(0, timeoutMs));
    }

    @Override
    public void setPrefetch(int prefetch) {
        subscriber.setPrefetch(prefetch);
    }

    /** Tells the engine how far the application got. */
    @Override
    public void close(long lastDelivered, boolean shared) {
        Delivery exact = null;
        Delivery lastNotAbove = null;
        long bound = lastDelivered == RemoveInfo.UNKNOWN ? Long.MAX_VALUE : lastDelivered;
        for (Delivery delivery : subscriber.held()) {
            if (delivery.sequence() == bound) {
                exact = delivery;
            }
            if (delivery.sequence() <= bound) {
                lastNotAbove = delivery;
            }
        }
        // If the message is settled, so is all that came before it. Where that does not follow, it is better to mark
        // an unseen message as redelivered than the other way round.
        boolean inDoubt = lastDelivered == RemoveInfo.UNKNOWN
                || settlesOutOfOrder
                || (shared && subscriber.lastSettledSequence() != lastDelivered);
        subscriber.close(exact == null && inDoubt ? lastNotAbove : exact);
    }
}
