package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Reason;
import org.jspecify.annotations.Nullable;

/**
 * Which of a queue's messages an operator means: those that meet every condition that is not null.
 *
 * @param origin where a dead letter came from
 */
public record Selection(
        @Nullable String group,
        @Nullable String selector,
        @Nullable String messageId,
        @Nullable Reason deadLetterReason,
        @Nullable Destination origin,
        long max) {

    public static final Selection ALL = new Selection(null, null, null, null, null, Long.MAX_VALUE);

    boolean hasConditions() {
        return group != null || selector != null || messageId != null || deadLetterReason != null || origin != null;
    }

    /** All but the selector. */
    boolean admits(Content content) {
        Delivery.DeadLetter dead = content.deadLetter();
        return (group == null || group.equals(content.message().group()))
                && (messageId == null || messageId.equals(content.message().id().toString()))
                && (deadLetterReason == null || (dead != null && dead.reason() == deadLetterReason))
                && (origin == null || (dead != null && dead.origin().equals(origin)));
    }
}
