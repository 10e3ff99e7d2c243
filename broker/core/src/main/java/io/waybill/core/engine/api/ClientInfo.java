package io.waybill.core.engine.api;

import io.waybill.core.port.Rights;
import org.jspecify.annotations.Nullable;

/**
 * Who connects.
 *
 * @param connectionId stays the same when a client reconnects, so the newer socket replaces the older
 * @param clientId only one connection may use it at a time, and it owns durable subscriptions
 * @param address where it connects from, such as {@code tcp://10.0.0.7:51234}
 */
public record ClientInfo(
        String connectionId, String clientId, @Nullable String user, String address, Rights rights) {

    /** On a broker without users. */
    public ClientInfo(String connectionId, String clientId, @Nullable String user, String address) {
        this(connectionId, clientId, user, address, Rights.ALL);
    }
}
