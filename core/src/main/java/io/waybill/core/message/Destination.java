package io.waybill.core.message;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Where a message is sent. The name is kept as the client wrote it, wildcards and commas included. */
public record Destination(Kind kind, String name) {

    private static final Pattern WILDCARD = Pattern.compile("(^|\\.)[*>](\\.|$)");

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

    /** Whether a part of its name is {@code *} or {@code >}. */
    public boolean hasWildcard() {
        return (name.indexOf('*') >= 0 || name.indexOf('>') >= 0)
                && WILDCARD.matcher(name).find();
    }

    public boolean isComposite() {
        return name.indexOf(',') >= 0;
    }

    /** The destinations between its commas. Each is of its kind, unless it starts with a scheme of its own. */
    public List<Destination> parts() {
        if (!isComposite()) {
            return List.of(this);
        }
        return Arrays.stream(name.split(","))
                .map(String::strip)
                .filter(part -> !part.isEmpty())
                .map(this::part)
                .distinct()
                .toList();
    }

    private Destination part(String text) {
        for (Kind other : Kind.values()) {
            if (text.startsWith(other.scheme + "://")) {
                return new Destination(other, text.substring(other.scheme.length() + "://".length()));
            }
        }
        return new Destination(kind, text);
    }

    @Override
    public String toString() {
        return kind.scheme + "://" + name;
    }
}
