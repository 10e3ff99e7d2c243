package io.waybill.core.engine.session;

import io.waybill.core.engine.runtime.Outbox;
import io.waybill.core.engine.runtime.Timers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The backlogs that one subscriber reads. It wakes them when the subscriber has room, and ends a pull that none can serve. */
final class QueueBindings {

    interface PullOwner {
        /** Whether it could take another message, if there were one. */
        boolean wantsMore();

        void pullEnded(boolean drained);
    }

    final Pull pull;

    private final Outbox outbox;
    private final PullOwner owner;
    private final List<QueueBinding> all = new ArrayList<>(1);
    private final List<QueueBinding> waitingForRoom = new ArrayList<>(1);

    QueueBindings(Timers timers, Outbox outbox, PullOwner owner) {
        this.pull = new Pull(timers, this::lookEverywhere);
        this.outbox = outbox;
        this.owner = owner;
    }

    List<QueueBinding> all() {
        return all;
    }

    void leave(QueueBinding binding) {
        all.remove(binding);
        binding.queue.leave(binding.consumer);
    }

    /** Returns those that it has left. */
    List<QueueBinding> leaveAll() {
        List<QueueBinding> left = List.copyOf(all);
        all.clear();
        left.forEach(binding -> binding.queue.leave(binding.consumer));
        return left;
    }

    void wakeLater(QueueBinding binding) {
        binding.waitsForRoom = true;
        waitingForRoom.add(binding);
    }

    /** It may have room again. The first backlog to be woken can take it all, so they take turns at being first. */
    void wake() {
        for (int i = 1; i <= waitingForRoom.size(); i++) {
            QueueBinding binding = waitingForRoom.get(i % waitingForRoom.size());
            binding.waitsForRoom = false;
            binding.queue.wake();
        }
        waitingForRoom.clear();
    }

    /** Its socket has room again. */
    void windowOpened() {
        wake();
        if (pull.isOverdue()) {
            lookEverywhere();
        }
    }

    private void lookEverywhere() {
        Collections.rotate(all, -1);
        all.forEach(binding -> binding.queue.wake());
        if (all.isEmpty()) {
            nothingMoreToDispatch(null);
        }
    }

    /** A pull whose time is up ends once the last of its backlogs has had a look. */
    void nothingMoreToDispatch(@Nullable QueueBinding at) {
        if (!pull.isOverdue()) {
            return;
        }
        for (int i = all.size() - 1; i >= 0 && owner.wantsMore(); i--) {
            QueueBinding binding = all.get(i);
            boolean searching = !outbox.hasWindow() || binding.consumer.isSearching();
            if ((binding != at && binding.queue.awake())
                    || (searching && !binding.queue.isHalted())
                    || binding.queue.isCatchingUp()) {
                return;
            }
        }
        boolean drained = pull.isDraining();
        pull.stop();
        owner.pullEnded(drained);
    }
}
