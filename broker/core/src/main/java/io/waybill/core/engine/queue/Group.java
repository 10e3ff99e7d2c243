package io.waybill.core.engine.queue;

import static io.waybill.core.state.Entries.NONE;

import io.waybill.core.state.Entry;
import org.jspecify.annotations.Nullable;

/** The messages of one backlog that share a group id. Those without one form a group too, which nobody ever owns, or on a prioritized backlog one for each priority. */
public final class Group {

    final long key;

    // The chain of its waiting entries, oldest first.
    long head = NONE;
    long tail = NONE;

    long waiting;

    /** Entries come back in ascending runs, so the search for a place in the chain goes on from the last one found. */
    long lastInserted = NONE;

    /** In place of the chain, for those without a name, whose entries come back in any order. */
    @Nullable
    PositionSet positions;

    /** It is only a copy of one of the {@link DormantGroups}. */
    boolean dormant;
    /** How many of its entries are out. It changes owner only when this is 0. */
    int unsettled;

    @Nullable
    QueueConsumer owner;
    /** How many of those are on {@link Hold} for a named holder, which is {@link #holder} for all. */
    int holds;

    @Nullable
    String holder;

    /** It is to leave its owner, and sends nothing more until it can. */
    boolean draining;

    /** Its consumer may yet reject what it was sent last, so it sends nothing more. */
    boolean paused;

    @Nullable
    ReadyGroups readyIn;

    /** Its head's {@link GroupTable#rank}, while it is ready. */
    long rank;

    int readyIndex;

    /** It is among its owner's {@link IdleGroups}. */
    boolean idle;

    // Its neighbours in a list of idle or of ready groups. It is never both.
    @Nullable
    Group previous;

    @Nullable
    Group next;

    Group(long key) {
        this.key = key;
    }

    public int unsettled() {
        return unsettled;
    }

    public long head() {
        return head;
    }

    public long waiting() {
        return waiting;
    }

    public int holds() {
        return holds;
    }

    public @Nullable QueueConsumer owner() {
        return owner;
    }

    public @Nullable String holder() {
        return holder;
    }

    public boolean isDormant() {
        return dormant;
    }

    public boolean isNamed() {
        return key < Entry.UNGROUPED || key > Entry.TOP_PRIORITY;
    }
}
