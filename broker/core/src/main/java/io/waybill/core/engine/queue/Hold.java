package io.waybill.core.engine.queue;

import io.waybill.core.record.Attempts;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An entry that is out with no consumer, until something outside the backlog decides on it. Its group waits for it. */
public final class Hold {

    private final Dispatcher queue;
    private final long position;
    private final Group group;
    private final @Nullable String holder;
    private boolean away;
    private boolean holdsGroup = true;

    /** A consumer whose options name the {@code holder} may go on with the entry's group. */
    public Hold(Dispatcher queue, long position, Group group, @Nullable String holder) {
        this.queue = queue;
        this.position = position;
        this.group = group;
        this.holder = holder;
        if (holder != null) {
            queue.groups.heldBy(group, holder);
            queue.holds.add(holder);
        }
    }

    /** For an entry that was out when the broker started. */
    public static Hold recovered(Dispatcher queue, long position, @Nullable String holder) {
        return new Hold(queue, position, queue.groups.of(position), holder);
    }

    public Dispatcher queue() {
        return queue;
    }

    public long position() {
        return position;
    }

    public Attempts attempts() {
        return queue.backlog.entries().attempts(position);
    }

    /** Operators now see the message elsewhere, and no longer in this backlog. A restart forgets this. */
    public void markAway() {
        away = true;
        queue.holds.markAway(position);
    }

    public boolean isAway() {
        return away;
    }

    /** The group goes on without the entry, which stays out. Only for a named holder. */
    public void releaseGroup() {
        if (holdsGroup) {
            holdsGroup = false;
            queue.holds.countReleased(Objects.requireNonNull(holder), 1);
            group.holds--;
            queue.groups.released(group);
        }
        queue.groups.takeFromFullBridge(group.key);
        queue.wake();
    }

    /** The entry regains its place. */
    public void giveBack(long actor, Reason reason, Attempts attempts) {
        queue.recordReturn(position, actor, reason, attempts, 0);
        end();
    }

    /** A record has settled the entry or given it back. */
    public void end() {
        if (holder != null) {
            queue.holds.remove(position, holder);
            if (holdsGroup) {
                group.holds--;
            } else {
                queue.holds.countReleased(holder, -1);
            }
        }
        queue.released(position, holdsGroup ? group : null);
        queue.deleteIfDone(LogRecord.BROKER);
    }
}
