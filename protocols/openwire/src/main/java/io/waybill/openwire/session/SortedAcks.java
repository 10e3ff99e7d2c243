package io.waybill.openwire.session;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.openwire.codec.Command.MessageAck;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows the ranges of one consumer whose client may sort its buffer by priority. It never takes in an unseen message. */
final class SortedAcks {

    private final Subscriber subscriber;

    /** What had been sent when the client last rolled back. It waits before it goes on, so it has all these by then. */
    private Set<Delivery> arrived = Set.of();

    /** How many of the held deliveries the client has acknowledged, without showing which. */
    private int unidentified;

    private boolean keepsOrder;
    private boolean hasSorted;

    SortedAcks(Subscriber subscriber) {
        this.subscriber = subscriber;
    }

    /** A range has not fitted the order of dispatch. */
    void sawSorting() {
        hasSorted = true;
        keepsOrder = false;
    }

    /** Whether the client has shown that it does not sort after all. */
    boolean keepsOrder() {
        return keepsOrder;
    }

    /**
     * For a commit or a rollback, which must cover all or nothing. If it cannot be told, the client's second attempt can.
     *
     * @param inOrder what the range is if the client does not sort; empty if that does not fit
     */
    List<Delivery> whole(MessageAck ack, Delivery first, Delivery last, List<Delivery> inOrder) {
        List<Delivery> held = unacknowledged();
        int count = ack.count() + unidentified;
        List<Delivery> range = PriorityRange.of(held, first, last, Set.of()).counting(count);
        if (range.isEmpty()) {
            PriorityRange sorted = PriorityRange.of(held, first, last, arrived);
            // Only a commit can show it, since outside a transaction some of what is held may be acknowledged already.
            keepsOrder = ack.transaction() != null && !hasSorted && !inOrder.isEmpty() && !sorted.allows(count);
            // While both readings fit, either could take in an unseen message.
            range = keepsOrder ? inOrder : inOrder.isEmpty() || hasSorted ? sorted.counting(count) : List.of();
        }
        if (range.isEmpty() || ack.kind() == MessageAck.Kind.REDELIVERED) {
            arrived = Set.copyOf(held);
        }
        return range;
    }

    /**
     * Outside a transaction, what is in doubt stays held until a later range shows it.
     *
     * @param counted whether the count is exact
     */
    List<Delivery> seen(MessageAck ack, @Nullable Delivery first, Delivery last, boolean counted) {
        PriorityRange sorted = PriorityRange.of(unacknowledged(), first, last, Set.of());
        int count = ack.count() + unidentified;
        List<Delivery> exact = counted ? sorted.counting(count) : List.of();
        unidentified = counted && exact.isEmpty() && sorted.allows(count)
                ? count - sorted.certain().size()
                : 0;
        if (exact.isEmpty()) {
            subscriber.received(last);
        }
        return exact.isEmpty() ? sorted.certain() : exact;
    }

    private List<Delivery> unacknowledged() {
        return subscriber.held().stream().filter(each -> !each.isAcknowledged()).toList();
    }
}
