package io.waybill.core.engine;

import io.waybill.core.message.Message;
import io.waybill.core.policy.TimeStamping;
import io.waybill.core.port.Rights;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the broker writes into a message as it comes in. */
final class Stamps {

    private Stamps() {}

    /** With users, a message names its true sender. Only a relay may name another. */
    static Message withSender(Message message, ClientInfo sender) {
        Rights rights = sender.rights();
        boolean keeps = rights == Rights.ALL
                || (rights.mayRelay() && message.userId() != null)
                || Objects.equals(message.userId(), sender.user());
        return keeps ? message : message.stamped(message.timestampMs(), message.expiresAtMs(), sender.user());
    }

    static Message withTime(Message message, @Nullable TimeStamping policy, long nowMs) {
        if (policy == null || message.timestampMs() <= 0) {
            return message;
        }
        long ttlMs = message.expiresAtMs() > 0
                ? message.expiresAtMs() - message.timestampMs()
                : policy.zeroExpirationOverrideMs();
        if (policy.ttlCeilingMs() > 0) {
            ttlMs = Math.min(ttlMs, policy.ttlCeilingMs());
        }
        long expiresAtMs = nowMs + Math.min(ttlMs, Long.MAX_VALUE - nowMs);
        if (policy.futureOnly() && expiresAtMs <= message.expiresAtMs()) {
            return message;
        }
        return message.stamped(nowMs, ttlMs > 0 ? expiresAtMs : message.expiresAtMs(), message.userId());
    }
}
