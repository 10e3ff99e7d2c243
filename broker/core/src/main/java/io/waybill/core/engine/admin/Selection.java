package io.waybill.core.engine.admin;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.runtime.BacklogCursor;
import io.waybill.core.engine.runtime.BacklogScan;
import io.waybill.core.engine.runtime.BacklogScans;
import io.waybill.core.engine.runtime.LoadedMessage;
import io.waybill.core.message.Destination;
import io.waybill.core.port.Selector;
import io.waybill.core.record.DeadLetter;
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

    private boolean hasConditions() {
        return group != null || selector != null || messageId != null || deadLetterReason != null || origin != null;
    }

    /** Shows the visitor the selected messages. They are read if that needs them, or if {@code read} says that it does. */
    void scan(
            Dispatcher queue,
            Dispatchers dispatchers,
            BacklogScans scans,
            boolean read,
            BacklogScan.Visitor visitor,
            Runnable done)
            throws Refusal {
        Selector compiled = dispatchers.compile(selector);
        if (!read && !hasConditions()) {
            scans.visitEntries(queue.backlog(), visitor, done);
            return;
        }
        scans.read(
                queue.backlog(),
                item -> item.content().damaged()
                        ? compiled == null && admitsDamaged(item)
                        : admits(item.content())
                                && (compiled == null
                                        || compiled.matches(
                                                item.content().message(),
                                                item.entry().attempts().deliveries())),
                visitor,
                done);
    }

    /** Nothing is known of it but its group's key, and the id that stands in for its own. */
    private boolean admitsDamaged(BacklogCursor.Item item) {
        return (group == null || LoadedMessage.groupKey(group) == item.entry().groupKey())
                && (messageId == null
                        || messageId.equals(item.content().message().id().toString()))
                && deadLetterReason == null
                && origin == null;
    }

    /** All but the selector. */
    private boolean admits(LoadedMessage content) {
        DeadLetter dead = content.deadLetter();
        return (group == null || group.equals(content.message().group()))
                && (messageId == null || messageId.equals(content.message().id().toString()))
                && (deadLetterReason == null || (dead != null && dead.reason() == deadLetterReason))
                && (origin == null || (dead != null && dead.origin().equals(origin)));
    }
}
