package io.waybill.core.status;

import io.waybill.core.message.Message;
import io.waybill.core.record.DeadLetter;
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
        MessageLocation location) {}
