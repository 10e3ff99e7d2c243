package io.waybill.openwire.codec;

/** An exception as it travels: two strings, from which only the client ever makes an object. */
public record RemoteError(String className, String text) {

    /** Longer texts are cut, since they may quote whatever a client sent. */
    static final int MAX_TEXT_CHARS = 4096;

    public RemoteError {
        if (text.length() > MAX_TEXT_CHARS) {
            text = text.substring(0, MAX_TEXT_CHARS - 3) + "...";
        }
    }

    /** Recent clients make a JMSSecurityException of it, and ActiveMQ's bridges look for this very class. */
    public static RemoteError denial(String text) {
        return new RemoteError("java.lang.SecurityException", text);
    }

    /** As {@link Throwable#toString()} would put it. */
    @Override
    public String toString() {
        return text.isEmpty() ? className : className + ": " + text;
    }
}
