package io.waybill.core.status;

import io.waybill.core.message.Destination;
import org.jspecify.annotations.Nullable;

/**
 * An open consumer, with how many messages and groups it holds.
 */
public record ConsumerStatus(
        String id,
        Destination destination,
        @Nullable String subscription,
        String clientId,
        String address,
        @Nullable String user,
        @Nullable String selector,
        int prefetch,
        boolean exclusive,
        int held,
        int groups,
        long acknowledged,
        long joinedAtMs,
        long lastAckMs,
        long lastPullMs,
        long oldestHeldSinceMs) {}
