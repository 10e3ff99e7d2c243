package io.waybill.openwire.session;

import io.waybill.core.engine.api.Delivery;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a range of acknowledgements means to a client that sorts its buffer by priority. Such a client takes the most
 * urgent message that has reached it, and those of one priority in order. So it has had all that were sent before its
 * last and are no less urgent. Which of the {@code possible} ones it has had depends on when they reached it.
 */
record PriorityRange(List<Delivery> certain, List<Delivery> possible) {

    /**
     * @param held as dispatched
     * @param arrived those that were in the client's buffer before it took the first of this range
     */
    static PriorityRange of(List<Delivery> held, @Nullable Delivery first, Delivery last, Set<Delivery> arrived) {
        List<Delivery> certain = new ArrayList<>();
        List<Delivery> possible = new ArrayList<>();
        boolean afterLast = false;
        for (Delivery each : held) {
            if (each == first
                    || (afterLast
                            ? each.priority() > last.priority() && arrived.contains(each)
                            : each.priority() >= last.priority())) {
                certain.add(each);
            } else if (afterLast ? each.priority() > last.priority() : !arrived.contains(last)) {
                possible.add(each);
            }
            afterLast |= each == last;
        }
        return new PriorityRange(certain, possible);
    }

    boolean allows(int count) {
        return count >= certain.size() && count <= certain.size() + possible.size();
    }

    /** The only deliveries that add up to this count, or none if no set does or several do. */
    List<Delivery> counting(int count) {
        int more = count - certain.size();
        boolean onePriority =
                possible.stream().map(Delivery::priority).distinct().count() == 1;
        return allows(count) && (more == 0 || more == possible.size() || onePriority)
                ? Stream.concat(certain.stream(), possible.stream().limit(more)).toList()
                : List.of();
    }
}
