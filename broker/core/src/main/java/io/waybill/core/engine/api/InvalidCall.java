package io.waybill.core.engine.api;

/** The engine has found a call's arguments wrong before it changed anything, so only the caller is at fault. */
public final class InvalidCall extends IllegalArgumentException {

    private static final long serialVersionUID = 1L;

    public InvalidCall(String message) {
        super(message);
    }
}
