package io.waybill.bridge.sending;

import io.waybill.core.message.Destination;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a route subscribes to.
 *
 * @param durableName the subscription's name on this broker
 * @param path the brokers between the consumer and here: the consumer's own first, the peer last
 * @param consumerIds the consumers that it stands for on those brokers
 */
record RemoteDemand(
        Destination destination,
        @Nullable String durableName,
        @Nullable String selector,
        boolean exclusive,
        int priority,
        List<String> path,
        List<String> consumerIds,
        Origin origin) {

    /** Who wants it. */
    enum Origin {
        CONSUMER,
        /** A consumer of something that the peer copies it to. */
        VIRTUAL,
        CONFIGURATION
    }

    boolean unasked() {
        return origin == Origin.CONFIGURATION;
    }

    /** A temporary queue does not count, since nothing of it outlives a link. */
    boolean isForAQueue() {
        return destination.kind() == Destination.Kind.QUEUE;
    }
}
