package io.waybill.core.engine;

import static io.waybill.core.state.Entries.NONE;

import io.waybill.core.state.Entry;
import org.jspecify.annotations.Nullable;

/** The messages of one backlog that share a group id. Those without one form a group too, which nobody ever owns, or on a prioritized backlog one for each priority. */
final class Group {

    final long key;

    // The chain of its waiting entries, oldest first.
    long head = NONE;
    long tail = NONE;

    long waiting;
    /** How many of its entries are out. It changes owner only when this is 0. */
    int unsettled;

    @Nullable
    Seat owner;
    /** How many of those are lent, all on the account {@link #lentTo}. */
    int loans;

    @Nullable
    String lentTo;

    /** It is to leave its owner, and sends nothing more until it can. */
    boolean draining;

    @Nullable
    ReadyGroups readyIn;

    /** Its head's {@link GroupTable#rank}, while it is ready. */
    long rank;

    int readyIndex;

    // Its place among its owner's idle groups.
    boolean idle;

    @Nullable
    Group olderIdle;

    @Nullable
    Group newerIdle;

    Group(long key) {
        this.key = key;
    }

    boolean isNamed() {
        return key < Entry.UNGROUPED || key > Entry.TOP_PRIORITY;
    }
}
