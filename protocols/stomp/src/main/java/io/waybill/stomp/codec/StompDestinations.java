package io.waybill.stomp.codec;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Destination.Kind;
import io.waybill.transport.DestinationOptions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How one connection spells destinations. Its {@code /temp-queue/x} is its own: the broker knows that queue by the
 * connection's id and x, and other connections see it under {@code /remote-temp-queue/}.
 */
public final class StompDestinations {

    private static final Kind[] KINDS = Kind.values();
    private static final String OWN_QUEUE = "/temp-queue/";
    private static final String OWN_TOPIC = "/temp-topic/";

    private final String ownPrefix;

    public StompDestinations(String connectionId) {
        ownPrefix = connectionId + ":";
    }

    /** Whether it is one of this connection's temporary destinations, which exist from their first mention. */
    public boolean isOwn(Destination destination) {
        return destination.isTemporary() && destination.name().startsWith(ownPrefix);
    }

    /** What follows a question mark is no part of the name. In a list, each destination has its own prefix. */
    Destination parse(String text) {
        String name = DestinationOptions.withoutOptions(text);
        if (name.indexOf(',') < 0) {
            return parseOne(name);
        }
        List<Destination> parts = Arrays.stream(name.split(",", -1))
                .filter(part -> !part.isBlank())
                .map(this::parseOne)
                .toList();
        Kind kind = parts.stream().allMatch(part -> part.kind() == Kind.TOPIC) ? Kind.TOPIC : Kind.QUEUE;
        if (parts.size() == 1) {
            return parts.get(0);
        }
        return new Destination(
                kind,
                parts.stream()
                        .map(part -> part.kind() == kind ? part.name() : part.toString())
                        .collect(Collectors.joining(",")));
    }

    /** The options after its question mark, which are encoded as in a URL. */
    static Map<String, String> options(String text) {
        try {
            return DestinationOptions.of(text);
        } catch (IllegalArgumentException e) {
            throw new BadFrameException("The destination's option "
                    + BadFrameException.brief(String.valueOf(e.getMessage())) + " is not encoded as in a URL");
        }
    }

    /** A name without a prefix is a queue's. */
    private Destination parseOne(String text) {
        Destination prefixed = parsePrefixed(text);
        if (prefixed != null) {
            return prefixed;
        }
        String name = text.trim();
        if (name.startsWith("topic://")) {
            return Destination.topic(name.substring("topic://".length()));
        }
        return Destination.queue(name.startsWith("queue://") ? name.substring("queue://".length()) : name);
    }

    @Nullable
    Destination parsePrefixed(String text) {
        String name = text.trim();
        for (Kind kind : KINDS) {
            if (name.startsWith(prefix(kind))) {
                return new Destination(kind, name.substring(prefix(kind).length()));
            }
        }
        if (name.startsWith(OWN_QUEUE)) {
            return new Destination(Kind.TEMPORARY_QUEUE, ownPrefix + name.substring(OWN_QUEUE.length()));
        }
        if (name.startsWith(OWN_TOPIC)) {
            return new Destination(Kind.TEMPORARY_TOPIC, ownPrefix + name.substring(OWN_TOPIC.length()));
        }
        return null;
    }

    String format(Destination destination) {
        if (isOwn(destination)) {
            return (destination.isTopic() ? OWN_TOPIC : OWN_QUEUE)
                    + destination.name().substring(ownPrefix.length());
        }
        return prefix(destination.kind()) + destination.name();
    }

    private static String prefix(Kind kind) {
        return switch (kind) {
            case QUEUE -> "/queue/";
            case TOPIC -> "/topic/";
            case TEMPORARY_QUEUE -> "/remote-temp-queue/";
            case TEMPORARY_TOPIC -> "/remote-temp-topic/";
        };
    }
}
