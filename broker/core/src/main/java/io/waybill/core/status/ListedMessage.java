package io.waybill.core.status;

import io.waybill.core.engine.Delivery.DeadLetter;
import io.waybill.core.message.Message;
import org.jspecify.annotations.Nullable;

/**
 * A message as an operator browses it.
 */
public record ListedMessage(
        long position,
        Message message,
        long storedAtMs,
        int deliveries,
        @Nullable DeadLetter deadLetter,
        Whereabouts whereabouts) {}
