package io.waybill.core.engine;

import io.waybill.core.message.MessageId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one subscriber holds, in the order dispatched, which is the order that acknowledgements speak of. */
final class HeldDeliveries {

    private @Nullable Delivery oldest;
    private @Nullable Delivery newest;
    /** Acknowledgements mostly follow one another, so a search starts where the last one ended. */
    private @Nullable Delivery lastFound;

    private int size;
    private int usingCredit;

    int size() {
        return size;
    }

    @Nullable
    Delivery oldest() {
        return oldest;
    }

    int usingCredit() {
        return usingCredit;
    }

    void add(Delivery delivery) {
        delivery.held = true;
        delivery.previous = newest;
        if (newest == null) {
            oldest = delivery;
        } else {
            newest.next = delivery;
        }
        newest = delivery;
        size++;
        usingCredit++;
    }

    void remove(Delivery delivery) {
        freeCredit(delivery);
        Delivery before = delivery.previous;
        Delivery after = delivery.next;
        if (before == null) {
            oldest = after;
        } else {
            before.next = after;
        }
        if (after == null) {
            newest = before;
        } else {
            after.previous = before;
        }
        if (lastFound == delivery) {
            lastFound = after;
        }
        delivery.previous = null;
        delivery.next = null;
        delivery.held = false;
        size--;
    }

    void freeCredit(Delivery delivery) {
        if (delivery.usesCredit) {
            delivery.usesCredit = false;
            usingCredit--;
        }
    }

    @Nullable
    Delivery find(MessageId id) {
        Delivery found = matches(oldest, id) ? oldest : search(lastFound, null, id);
        if (found == null) {
            found = search(oldest, lastFound, id);
        }
        if (found != null) {
            lastFound = found;
        }
        return found;
    }

    /** Empty if {@code last} does not come at or after {@code first}. */
    List<Delivery> between(@Nullable Delivery first, Delivery last) {
        if (first == last) {
            return List.of(last);
        }
        List<Delivery> range = new ArrayList<>();
        for (Delivery at = first == null ? oldest : first; at != null; at = at.next) {
            range.add(at);
            if (at == last) {
                return range;
            }
        }
        return List.of();
    }

    /** At most {@code count} that were sent, beginning with {@code first}. */
    List<Delivery> from(Delivery first, int count) {
        List<Delivery> range = new ArrayList<>();
        for (Delivery at = first; at != null && at.wasSent() && range.size() < count; at = at.next) {
            range.add(at);
        }
        return range;
    }

    List<Delivery> all() {
        return newest == null ? List.of() : between(oldest, newest);
    }

    private static @Nullable Delivery search(@Nullable Delivery from, @Nullable Delivery until, MessageId id) {
        for (Delivery at = from; at != null && at != until; at = at.next) {
            if (matches(at, id)) {
                return at;
            }
        }
        return null;
    }

    private static boolean matches(@Nullable Delivery delivery, MessageId id) {
        return delivery != null && delivery.wasSentAs(id);
    }
}
