package io.waybill.stomp.codec;

/** A frame cannot be accepted. The message is for the client's programmer. */
public final class BadFrameException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private static final int MAX_QUOTED_CHARS = 100;

    BadFrameException(String message) {
        super(message, null, false, false);
    }

    /** A client's text, cut to a length that suits an error message. */
    public static String brief(String text) {
        return text.length() <= MAX_QUOTED_CHARS ? text : text.substring(0, MAX_QUOTED_CHARS) + "...";
    }
}
