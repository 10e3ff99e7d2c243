package io.waybill.monitoring;

/** The figures cannot be read now. The message is a sentence for whoever asked. */
public final class UnavailableException extends RuntimeException {

    private static final long serialVersionUID = 1;

    UnavailableException(String message) {
        super(message, null, false, false);
    }
}
