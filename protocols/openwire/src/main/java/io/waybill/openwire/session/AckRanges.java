package io.waybill.openwire.session;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.openwire.codec.Command.MessageAck;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Works out which deliveries an acknowledgement means. It names only its first and last message and a count, in the order
 * in which the application had them, so it can be trusted only while that is the order of dispatch.
 */
final class AckRanges {

    private final Subscriber subscriber;
    private final boolean durable;
    private final BooleanSupplier mixedPriorities;
    private boolean retriedLocally;

    /** Redeliveries that the client has swallowed. It goes on with its old copies, in an order that is not known. */
    private final Set<Delivery> swallowed = new HashSet<>();

    AckRanges(Subscriber subscriber, boolean durable, BooleanSupplier mixedPriorities) {
        this.durable = durable;
        this.mixedPriorities = mixedPriorities;
        this.subscriber = subscriber;
    }

    void swallowed(Delivery delivery) {
        swallowed.add(delivery);
    }

    /**
     * The deliveries that it covers, or none if that cannot be told for certain.
     *
     * @param first null if the acknowledgement names none, or one that is not held
     */
    List<Delivery> of(MessageAck ack, @Nullable Delivery first, Delivery last) {
        retriedLocally |= ack.kind() == MessageAck.Kind.REDELIVERED;
        int count = Math.max(1, ack.count());
        List<Delivery> range = subscriber.between(first, last);
        if (first != null && range.size() < count) {
            // Copies of one message share its id, so the last may be a later one than was found.
            List<Delivery> counted = subscriber.from(first, count);
            range = counted.size() == count && counted.get(count - 1).wasSentAs(ack.last()) ? counted : range;
        }
        boolean trusted = agrees(ack, first, range, count) || (range.size() > count && skipsFailures(ack, range));
        return trusted && takesInTheSwallowed(range, count) ? range : List.of();
    }

    /**
     * With DUPS_OK on a topic, the client neither counts nor retries a message whose listener threw, and Classic settles
     * it with its range. A reordered range looks the same and has unseen messages in it, which matters only to a
     * subscription that outlives its consumer.
     */
    private boolean skipsFailures(MessageAck ack, List<Delivery> range) {
        return ack.kind() == MessageAck.Kind.STANDARD
                && ack.transaction() == null
                && !(durable && (retriedLocally || mixedPriorities.getAsBoolean()))
                && range.stream().allMatch(each -> each.consumedFrom().isTopic());
    }

    private static boolean agrees(MessageAck ack, @Nullable Delivery first, List<Delivery> range, int count) {
        if (range.size() <= count) {
            // Outside a transaction, clients also count messages that have expired or that an earlier socket brought.
            return range.size() == count || first == null || ack.transaction() == null;
        }
        // In a transaction the 5.8 client leaves expired messages uncounted.
        long nowMs = System.currentTimeMillis();
        return ack.transaction() != null
                && range.stream().filter(each -> !each.isExpiredAt(nowMs)).count() <= count;
    }

    /** The client has the swallowed ones before all others, so a range that leaves one out has an unseen one instead. */
    private boolean takesInTheSwallowed(List<Delivery> range, int count) {
        if (swallowed.isEmpty() || range.isEmpty()) {
            return true;
        }
        swallowed.removeIf(each -> !each.isHeld());
        boolean namesAll = count <= 2 && range.size() == count;
        return namesAll
                || swallowed.isEmpty()
                || (new HashSet<>(range).containsAll(swallowed)
                        && subscriber.between(null, range.get(0)).size() == 1);
    }
}
