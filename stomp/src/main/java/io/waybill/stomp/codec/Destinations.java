package io.waybill.stomp.codec;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Destination.Kind;
import org.jspecify.annotations.Nullable;

/**
 * How one connection spells destinations. Its {@code /temp-queue/x} is its own: the broker knows that queue by the
 * connection's id and x, and other connections see it under {@code /remote-temp-queue/}.
 */
public final class Destinations {

    private static final Kind[] KINDS = Kind.values();
    private static final String OWN_QUEUE = "/temp-queue/";
    private static final String OWN_TOPIC = "/temp-topic/";

    private final String ownPrefix;

    public Destinations(String connectionId) {
        ownPrefix = connectionId + ":";
    }

    /** Whether it is one of this connection's temporary destinations, which exist from their first mention. */
    public boolean isOwn(Destination destination) {
        return destination.isTemporary() && destination.name().startsWith(ownPrefix);
    }

    /** A name without a prefix is a queue's. */
    Destination parse(String text) {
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
