package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.state.Entry;
import io.waybill.core.state.Tie;
import org.jspecify.annotations.Nullable;

/** The proof that a lent message got here. It lasts until the lender has no more use for it. */
public final class Receipt {

    private final Engine engine;
    private final Tie first;

    Receipt(Engine engine, Tie tie) {
        this.engine = engine;
        this.first = tie;
    }

    public long number() {
        return first.number();
    }

    public Destination destination() {
        return first.destination();
    }

    public long groupKey() {
        return first.groupKey();
    }

    /** Whether its message is still on its queue. */
    public boolean isHeld() {
        return holder() != null;
    }

    /** Whether its message is with a consumer, in a transaction, lent on, in its back-off or parked. */
    public boolean isOut() {
        Dispatcher holder = holder();
        return holder != null
                && (holder.backlog.entries().has(first.position(), Entry.OUT)
                        || holder.retries.holds(first.position()));
    }

    public int deliveries() {
        Dispatcher holder = holder();
        return holder == null
                ? 0
                : holder.backlog.entries().attempts(first.position()).deliveries();
    }

    @Nullable
    EntryRefs entry() {
        Dispatcher holder = holder();
        return holder == null ? null : holder.ref(first.position());
    }

    private @Nullable Dispatcher holder() {
        Tie now = engine.state.receipts().find(first.account(), first.number());
        return now == null || !now.hasEntry()
                ? null
                : engine.dispatchers.of(engine.state.backlogs().get(now.backlog()));
    }
}
