package io.waybill.core.engine.runtime;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.record.Change;
import io.waybill.core.record.DeadLetter;
import io.waybill.core.record.Reason;
import org.jspecify.annotations.Nullable;

/**
 * A dead letter that a migration brought from ActiveMQ Classic. It has no note. Its one record names where it came from,
 * and Classic's properties say why, so no crash can leave it half made.
 */
final class MigratedDeadLetter {

    private static final String ORIGINAL_EXPIRATION = "originalExpiration";
    private static final String FAILURE_CAUSE = "dlqDeliveryFailureCause";

    private MigratedDeadLetter() {}

    /** Null for any other message. Only a migration gives a key's id a text. */
    static @Nullable DeadLetter of(Change.Stored stored) {
        Destination origin = stored.sentTo();
        Message message = stored.message();
        if (origin == null
                || message.id().text() == null
                || !MessageId.isKey(message.id().producer())
                || !(PropertyMap.get(message.properties(), ORIGINAL_EXPIRATION) instanceof Long expiresAtMs)) {
            return null;
        }
        String cause = PropertyMap.get(message.properties(), FAILURE_CAUSE) instanceof String text ? text : null;
        boolean expired = cause != null && cause.startsWith("java.lang.Throwable: Message Expired");
        return new DeadLetter(origin, expired ? Reason.EXPIRED : Reason.REJECTED, cause, 0, expiresAtMs);
    }
}
