package io.waybill.core.engine.runtime;

import io.waybill.core.port.SegmentStore;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.SnapshotBuilder;

/** Gives the store a snapshot whenever it wants one. */
public final class Checkpointer {

    private static final int ITEMS_PER_BACKLOG = 32;

    private final BrokerState state;
    private final Journal journal;
    private final WorkBudget work;
    private final SegmentStore store;
    private boolean underWay;

    public Checkpointer(EngineRuntime runtime, SegmentStore store) {
        this.state = runtime.state();
        this.journal = runtime.journal();
        this.work = runtime.work();
        this.store = store;
    }

    public boolean isUnderWay() {
        return underWay;
    }

    public void beginIfWanted() {
        if (!underWay
                && state.isBetweenSteps()
                && store.wantsCheckpoint(state.totals().entries(), state.keptBytes())) {
            underWay = true;
            SnapshotBuilder builder = state.beginSnapshot();
            new Steps(work, () -> step(builder)).nowOrSoon();
        }
    }

    private boolean step(SnapshotBuilder builder) {
        work.charge((long) WorkBudget.RECORD * builder.capture(1 + work.itemsAtOnce() / ITEMS_PER_BACKLOG));
        if (!builder.isComplete()) {
            return true;
        }
        journal.flush();
        store.checkpoint(builder.build(), () -> {
            state.releaseSnapshot();
            underWay = false;
        });
        return false;
    }
}
