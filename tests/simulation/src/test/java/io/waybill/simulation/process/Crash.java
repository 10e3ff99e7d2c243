package io.waybill.simulation.process;

/** Unwinds whatever a process was doing when it died. No handler in the broker catches it. */
public final class Crash extends Error {

    private static final long serialVersionUID = 1L;

    Crash() {
        super(null, null, false, false);
    }
}
