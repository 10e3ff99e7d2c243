package io.waybill.core.message;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Where a message is sent. The name is kept as the client wrote it, wildcards and commas included. */
public record Destination(Kind kind, String name) {

    public static final String ADVISORY_PREFIX = "ActiveMQ.Advisory.";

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

    /** Reads what {@link #toString} writes. Empty if the text starts with no scheme. */
    public static Optional<Destination> parse(String text) {
        for (Kind kind : Kind.values()) {
            String prefix = kind.scheme + "://";
            if (text.startsWith(prefix)) {
                return Optional.of(new Destination(kind, text.substring(prefix.length())));
            }
        }
        return Optional.empty();
    }

    /** A bare name is of the given kind. */
    public static Destination parse(String text, Kind ifBare) {
        return parse(text).orElseGet(() -> new Destination(ifBare, text));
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
                .map(part -> parse(part, kind))
                .distinct()
                .toList();
    }

    @Override
    public String toString() {
        return kind.scheme + "://" + name;
    }

    /** Whether it is one of the topics on which ActiveMQ's clients expect news of the broker. */
    public boolean isAdvisoryTopic() {
        return isTopic() && name.startsWith(ADVISORY_PREFIX);
    }

    /** Whether it is a list or a pattern, and so may stand for several destinations. */
    public boolean isWide() {
        return isComposite() || hasWildcard();
    }
}
