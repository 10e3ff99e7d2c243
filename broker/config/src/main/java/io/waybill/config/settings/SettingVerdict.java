package io.waybill.config.settings;

/** What becomes of a setting in activemq.xml. */
public enum SettingVerdict {
    APPLIED("applied"),
    /** Stock boilerplate, tuning of ActiveMQ's internals, or what this broker does anyway. */
    NOT_NEEDED("not needed"),
    /** Has no effect, or only a part of it. The broker starts, with a warning. */
    UNSUPPORTED("not supported"),
    /** Starting without it could let someone in or lose data. */
    REFUSED("refused"),
    /** No verdict on a setting, but something else that the file's owner should know. */
    WARNING("warning");

    private final String label;

    SettingVerdict(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }
}
