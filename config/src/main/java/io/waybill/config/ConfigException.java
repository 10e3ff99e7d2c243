package io.waybill.config;

/** A configuration that the broker must not start with. The message is one line: the file, the line and the cause. */
public final class ConfigException extends Exception {

    private static final long serialVersionUID = 1L;

    public ConfigException(String message) {
        super(message);
    }
}
