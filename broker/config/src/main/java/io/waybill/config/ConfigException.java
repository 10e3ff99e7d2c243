package io.waybill.config;

/** A configuration that the broker must not start with. The message is one line: the file, the line and the cause. */
public final class ConfigException extends Exception {

    private static final long serialVersionUID = 1L;

    private final String reason;

    public ConfigException(String message) {
        super(message);
        this.reason = message;
    }

    public ConfigException(String where, String reason) {
        super(where + ": " + reason);
        this.reason = reason;
    }

    /** The message without its place. */
    public String reason() {
        return reason;
    }
}
