package io.waybill.simulation.invariant;

/** A promise was broken. */
public final class InvariantViolation extends AssertionError {

    private static final long serialVersionUID = 1L;

    InvariantViolation(Object invariant, String what) {
        super(invariant.getClass().getSimpleName() + ": " + what);
    }
}
