package io.waybill.core.status;

import org.jspecify.annotations.Nullable;

/**
 * An open connection. {@code blockedBy} names the limit at which its sends wait, if they do.
 */
public record ConnectionStatus(
        String id,
        String clientId,
        String address,
        @Nullable String user,
        long connectedAtMs,
        int consumers,
        long sent,
        @Nullable String blockedBy,
        long blockedSinceMs) {}
