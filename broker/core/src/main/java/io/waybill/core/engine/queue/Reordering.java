package io.waybill.core.engine.queue;

import io.waybill.core.engine.runtime.Steps;
import io.waybill.core.engine.runtime.WorkBudget;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Work that puts many of one backlog's entries or groups back in their places. Nothing is dispatched until it is done. */
public final class Reordering {

    /** Does some of it, and returns whether there is more. */
    private final BooleanSupplier step;

    private final List<Dispatcher> backlogs;
    private final Runnable done;
    private boolean finished;

    private Reordering(List<Dispatcher> backlogs, BooleanSupplier step, Runnable done) {
        this.backlogs = backlogs;
        this.step = step;
        this.done = done;
    }

    public static void start(WorkBudget work, List<Dispatcher> backlogs, BooleanSupplier step, Runnable done) {
        var reordering = new Reordering(backlogs, step, done);
        backlogs.forEach(backlog -> backlog.reorderings.add(reordering));
        new Steps(work, reordering::step).soon();
    }

    void finishNow() {
        for (boolean more = true; more; ) {
            more = step();
        }
    }

    private boolean step() {
        boolean more = !finished && step.getAsBoolean();
        // That step may have deleted a backlog, and so have finished it already.
        if (!more && !finished) {
            finished = true;
            for (Dispatcher backlog : backlogs) {
                backlog.reorderings.remove(this);
                backlog.wake();
            }
            done.run();
        }
        return !finished;
    }
}
