package io.waybill.amqp.session;

import io.waybill.amqp.codec.AmqpErrors;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Outcome;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.jspecify.annotations.Nullable;

/** A client can fill a whole frame with an outcome's errors and annotations. This takes out what the broker keeps or repeats. */
final class Outcomes {

    private Outcomes() {}

    /** Its kind and flags alone. Without an outcome, the delivery has failed. */
    static Outcome plain(@Nullable Outcome outcome) {
        if (outcome instanceof Accepted || outcome instanceof Released) {
            return outcome;
        }
        if (outcome instanceof Modified modified) {
            return new Modified(modified.isDeliveryFailed(), modified.isUndeliverableHere());
        }
        return outcome instanceof Rejected ? new Rejected() : new Modified(true, false);
    }

    /** Why the client rejects a message, if it says. */
    static @Nullable String cause(@Nullable Outcome outcome) {
        return outcome instanceof Rejected rejected && rejected.getError() != null
                ? AmqpErrors.describe(rejected.getError())
                : null;
    }
}
