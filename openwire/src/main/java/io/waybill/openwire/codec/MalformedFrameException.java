package io.waybill.openwire.codec;

/** The peer sent something that cannot be accepted. The message says what, and the connection has to close. */
public final class MalformedFrameException extends RuntimeException {

    private static final long serialVersionUID = 1;

    public MalformedFrameException(String reason) {
        super(reason, null, false, false);
    }
}
