package io.waybill.openwire.session;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.openwire.codec.Command.MessageAck;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out which deliveries an acknowledgement means. It names only its first and last message and a count, in the order
 * in which the application had them, so it can be trusted only while that is the order of dispatch.
 */
final class AckRanges {

    private final Subscriber subscriber;
    private final boolean durable;
    private final BooleanSupplier mixedPriorities;
    private final boolean maySort;
    private final SortedAcks sorted;
    private boolean retriedLocally;
    private boolean skippedFailure;

    /** Redeliveries that the client has swallowed. It goes on with its old copies, in an order that is not known. */
    private final Set<Delivery> swallowed = new HashSet<>();

    AckRanges(Subscriber subscriber, boolean durable, boolean maySort, BooleanSupplier mixedPriorities) {
        this.maySort = maySort;
        this.sorted = new SortedAcks(subscriber);
        this.durable = durable;
        this.mixedPriorities = mixedPriorities;
        this.subscriber = subscriber;
    }

    void swallowed(Delivery delivery) {
        swallowed.add(delivery);
    }

    boolean hasSwallowed() {
        swallowed.removeIf(each -> !each.isHeld());
        return !swallowed.isEmpty();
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
        boolean agrees = agrees(ack, first, range, count);
        boolean settlesAtOnce = ack.kind() == MessageAck.Kind.STANDARD && ack.transaction() == null;
        if (maySort && !agrees && first != null && ack.transaction() != null && !hasSwallowed()) {
            sorted.sawSorting();
        }
        if (mayBeSorted() && first != null && count > 1) {
            List<Delivery> meant = settlesAtOnce
                    ? sorted.seen(ack, first, last, true)
                    : sorted.whole(ack, first, last, agrees ? range : List.of());
            return hasSwallowed() ? List.of() : meant;
        }
        boolean skips = !agrees && range.size() > count && settlesAtOnce && skipsFailures(range);
        if (!(agrees || skips) || !takesInTheSwallowed(range, count)) {
            return List.of();
        }
        // A range that the client has sorted looks the same, and a durable subscription must keep what is unseen in it.
        skippedFailure |= skips && durable && mixedPriorities.getAsBoolean();
        if (!skippedFailure || !settlesAtOnce) {
            return range;
        }
        List<Delivery> seen = sorted.seen(ack, first, last, false);
        return skips
                ? seen
                : Stream.concat(seen.stream(), range.stream()).distinct().toList();
    }

    /** Whether a range that cannot be told may only be for the client's sorting, so that its next attempt can succeed. */
    boolean mayBeSorted() {
        return maySort && mixedPriorities.getAsBoolean() && !sorted.keepsOrder();
    }

    /**
     * With DUPS_OK on a topic, the client neither counts nor retries a message whose listener threw, and Classic settles
     * it with its range. A range that a retry has reordered looks the same and has unseen messages in it, which matters
     * only to a subscription that outlives its consumer.
     */
    private boolean skipsFailures(List<Delivery> range) {
        return !(durable && retriedLocally)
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
        if (!hasSwallowed() || range.isEmpty()) {
            return true;
        }
        boolean namesAll = count <= 2 && range.size() == count;
        return namesAll
                || (new HashSet<>(range).containsAll(swallowed)
                        && subscriber.between(null, range.get(0)).size() == 1);
    }
}
