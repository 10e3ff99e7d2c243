package io.waybill.simulation.invariant;

/** A promise was broken. */
public final class Violation extends AssertionError {

    private static final long serialVersionUID = 1L;

    Violation(Object invariant, String what) {
        super(invariant.getClass().getSimpleName() + ": " + what);
    }
}
