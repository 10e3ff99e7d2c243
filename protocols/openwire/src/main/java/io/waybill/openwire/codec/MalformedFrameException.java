package io.waybill.openwire.codec;

/** The peer sent something that cannot be accepted. The message says what, and the connection has to close. */
public final class MalformedFrameException extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final boolean overLimit;

    public MalformedFrameException(String reason) {
        this(reason, false);
    }

    private MalformedFrameException(String reason, boolean overLimit) {
        super(reason, null, false, false);
        this.overLimit = overLimit;
    }

    /** For a field that a stock client can send. If it is in a message, only that message need be refused. */
    static MalformedFrameException overLimit(String reason) {
        return new MalformedFrameException(reason, true);
    }

    boolean isOverLimit() {
        return overLimit;
    }
}
