package io.waybill.core.engine.session;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.MessageId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one subscriber holds, in the order dispatched, which is the order that acknowledgements speak of. */
final class HeldDeliveries {

    private @Nullable EngineDelivery oldest;
    private @Nullable EngineDelivery newest;
    /** Acknowledgements mostly follow one another, so a search starts where the last one ended. */
    private @Nullable EngineDelivery lastFound;

    @Nullable
    EngineDelivery oldest() {
        return oldest;
    }

    void add(EngineDelivery delivery) {
        delivery.held = true;
        delivery.previous = newest;
        if (newest == null) {
            oldest = delivery;
        } else {
            newest.next = delivery;
        }
        newest = delivery;
    }

    void remove(EngineDelivery delivery) {

        EngineDelivery before = delivery.previous;
        EngineDelivery after = delivery.next;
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
    }

    @Nullable
    EngineDelivery find(MessageId id) {
        EngineDelivery found = matches(oldest, id) ? oldest : search(lastFound, null, id);
        if (found == null) {
            found = search(oldest, lastFound, id);
        }
        if (found != null) {
            lastFound = found;
        }
        return found;
    }

    /** Empty if {@code last} does not come at or after {@code first}. */
    List<Delivery> between(@Nullable EngineDelivery first, EngineDelivery last) {
        if (first == last) {
            return List.of(last);
        }
        List<Delivery> range = new ArrayList<>();
        for (EngineDelivery at = first == null ? oldest : first; at != null; at = at.next) {
            range.add(at);
            if (at == last) {
                return range;
            }
        }
        return List.of();
    }

    /** At most {@code count} that were sent, beginning with {@code first}. */
    List<Delivery> from(EngineDelivery first, int count) {
        List<Delivery> range = new ArrayList<>();
        for (EngineDelivery at = first; at != null && at.wasSent() && range.size() < count; at = at.next) {
            range.add(at);
        }
        return range;
    }

    Stream<EngineDelivery> stream() {
        return Stream.iterate(oldest, Objects::nonNull, at -> at.next);
    }

    private static @Nullable EngineDelivery search(
            @Nullable EngineDelivery from, @Nullable EngineDelivery until, MessageId id) {
        for (EngineDelivery at = from; at != null && at != until; at = at.next) {
            if (matches(at, id)) {
                return at;
            }
        }
        return null;
    }

    private static boolean matches(@Nullable EngineDelivery delivery, MessageId id) {
        return delivery != null && delivery.wasSentAs(id);
    }
}
