package io.waybill.core.status;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Reason;
import org.jspecify.annotations.Nullable;

/**
 * How many dead letters came from one destination for one reason.
 */
public record DeadLetterCause(
        Destination origin,
        Reason reason,
        long count,
        @Nullable String exampleCause) {}
