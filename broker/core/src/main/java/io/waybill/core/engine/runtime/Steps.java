package io.waybill.core.engine.runtime;

import java.util.function.BooleanSupplier;

/** Drives a long job in small steps, as the {@link WorkBudget} allows. */
public final class Steps {

    private final WorkBudget budget;
    private final BooleanSupplier step;
    private boolean planned;

    /** {@code step} charges what it does, and returns whether it stopped only because it had done enough at a time. */
    public Steps(WorkBudget budget, BooleanSupplier step) {
        this.budget = budget;
        this.step = step;
    }

    public void soon() {
        if (!planned) {
            planned = true;
            budget.plan(this::run);
        }
    }

    /** Does at once what the budget allows, and at least one step. */
    public void nowOrSoon() {
        boolean more = step.getAsBoolean();
        while (more && !budget.isSpent()) {
            more = step.getAsBoolean();
        }
        if (more) {
            soon();
        }
    }

    private void run() {
        planned = false;
        if (step.getAsBoolean()) {
            soon();
        }
    }
}
