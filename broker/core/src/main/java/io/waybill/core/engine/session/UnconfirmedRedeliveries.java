package io.waybill.core.engine.session;

import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.runtime.Timers;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps order for a client whose duplicate filter may reject a redelivery, which then has to be sent again. Nothing can
 * recall what was sent behind it, so its group waits until the client has taken or rejected it. A client has seen a
 * group's messages from the front, so once it takes one at the first offer, it will reject none of the rest.
 */
final class UnconfirmedRedeliveries {

    /** A rejection comes at once, while a client that acknowledges in batches says nothing until it has more.
     * If a busy client rejects a message after all, its protocol makes it start again.
     */
    static final long SILENCE_MEANS_TAKEN_MS = 10_000;

    private record GroupId(Dispatcher queue, long key) {
        static GroupId of(EngineDelivery delivery) {
            return new GroupId(delivery.queue(), delivery.entry.groupKey());
        }
    }

    private final Timers timers;
    private final Set<EngineDelivery> awaited = new LinkedHashSet<>();
    private final Set<GroupId> confirmed = new HashSet<>();

    /** The position that each group had rejected last. It comes again under a fresh id, which no filter knows. */
    private final Map<GroupId, Long> rejected = new HashMap<>();

    private boolean expected;
    private Timers.@Nullable Timer silence;

    UnconfirmedRedeliveries(Timers timers) {
        this.timers = timers;
    }

    void expect() {
        expected = true;
    }

    void dispatched(EngineDelivery delivery) {
        if (!expected
                || delivery.redeliveries() == 0
                || !(delivery.group().isNamed() || delivery.subscriber.subscription.exclusive())) {
            return;
        }
        GroupId group = GroupId.of(delivery);
        if (!rejected.remove(group, delivery.position()) && !confirmed.contains(group)) {
            awaited.add(delivery);
            delivery.queue().groups().pause(delivery.group(), true);
            restartSilence();
        }
    }

    void taken(EngineDelivery delivery) {
        if (resume(delivery)) {
            confirmed.add(GroupId.of(delivery));
        }
    }

    void rejected(EngineDelivery delivery) {
        if (expected) {
            rejected.put(GroupId.of(delivery), delivery.position());
        }
    }

    /** Returns whether its group waited for it. */
    boolean resume(EngineDelivery delivery) {
        if (awaited.isEmpty() || !awaited.remove(delivery)) {
            return false;
        }
        delivery.queue().groups().pause(delivery.group(), false);
        delivery.queue().wake();
        restartSilence();
        return true;
    }

    private void restartSilence() {
        if (silence != null) {
            silence.cancel();
        }
        silence = awaited.isEmpty() ? null : timers.after(SILENCE_MEANS_TAKEN_MS, this::endWaiting);
    }

    void endWaiting() {
        expected = false;
        List.copyOf(awaited).forEach(this::resume);
        confirmed.clear();
        rejected.clear();
    }
}
