package io.waybill.core.message;

/** Where a message is sent. The name is kept as the client wrote it, wildcards and commas included. */
public record Destination(Kind kind, String name) {

    /** The kinds of destination. The codes are stored, so they never change. */
    public enum Kind {
        QUEUE(1, "queue"),
        TOPIC(2, "topic"),
        TEMPORARY_QUEUE(3, "temp-queue"),
        TEMPORARY_TOPIC(4, "temp-topic");

        private final int code;
        private final String scheme;

        Kind(int code, String scheme) {
            this.code = code;
            this.scheme = scheme;
        }

        public int code() {
            return code;
        }
    }

    public static Destination queue(String name) {
        return new Destination(Kind.QUEUE, name);
    }

    public static Destination topic(String name) {
        return new Destination(Kind.TOPIC, name);
    }

    public boolean isTopic() {
        return kind == Kind.TOPIC || kind == Kind.TEMPORARY_TOPIC;
    }

    public boolean isTemporary() {
        return kind == Kind.TEMPORARY_QUEUE || kind == Kind.TEMPORARY_TOPIC;
    }

    @Override
    public String toString() {
        return kind.scheme + "://" + name;
    }
}
