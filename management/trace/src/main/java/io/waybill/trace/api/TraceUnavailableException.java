package io.waybill.trace.api;

/** The trace cannot answer now. The text says why, in words for the person who asked. */
public final class TraceUnavailableException extends RuntimeException {

    private static final long serialVersionUID = 1;

    public TraceUnavailableException(String why) {
        super(why);
    }
}
