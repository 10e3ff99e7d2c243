package io.waybill.core.engine.feature.transfer;

import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.message.Destination;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entry;
import io.waybill.core.state.Transfer;
import org.jspecify.annotations.Nullable;

/** The proof that a transferred message got here. It lasts until its sender has no more use for it. */
public final class InboundTransfer {

    private final BrokerState state;
    private final Dispatchers dispatchers;
    private final Transfer first;

    InboundTransfer(BrokerState state, Dispatchers dispatchers, Transfer transfer) {
        this.state = state;
        this.dispatchers = dispatchers;
        this.first = transfer;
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

    /** Whether its message is with a consumer, in a transaction, transferred on, in its back-off or parked. */
    public boolean isOut() {
        Dispatcher holder = holder();
        return holder != null
                && (holder.backlog().entries().has(first.position(), Entry.OUT) || holder.isHeldBack(first.position()));
    }

    public int deliveries() {
        Dispatcher holder = holder();
        return holder == null
                ? 0
                : holder.backlog().entries().attempts(first.position()).deliveries();
    }

    @Nullable
    EntryRefs entry() {
        Dispatcher holder = holder();
        return holder == null ? null : holder.ref(first.position());
    }

    private @Nullable Dispatcher holder() {
        Transfer now = state.inbound().find(first.transfersId(), first.number());
        return now == null || !now.hasEntry()
                ? null
                : dispatchers.of(state.backlogs().get(now.backlog()));
    }
}
