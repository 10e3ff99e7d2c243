package io.waybill.core.engine.runtime;

import java.util.function.BooleanSupplier;

/** Drives a long job in bounded steps, with other work in between. */
public final class Steps {

    private final Timers timers;
    private final BooleanSupplier step;
    private boolean planned;

    /** {@code step} returns whether it stopped only because it had done enough for one turn. */
    public Steps(Timers timers, BooleanSupplier step) {
        this.timers = timers;
        this.step = step;
    }

    public void soon() {
        plan(0);
    }

    private void plan(long delayMs) {
        if (!planned) {
            planned = true;
            timers.after(delayMs, () -> {
                planned = false;
                if (step.getAsBoolean()) {
                    plan(1);
                }
            });
        }
    }
}
