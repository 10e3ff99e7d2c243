package io.waybill.core.engine.queue;

import org.jspecify.annotations.Nullable;

/**
 * How one backlog is to treat a consumer.
 *
 * @param actor names it in the log
 * @param byName whether an application asked for this very backlog, which then cannot be deleted
 * @param dropsWhenSlow whether a pending-limit applies to it
 * @param holder null, or the name under which it puts entries on {@link Hold}; it continues the groups of those
 */
public record ConsumerOptions(
        long actor,
        int priority,
        boolean exclusive,
        boolean byName,
        boolean dropsWhenSlow,
        @Nullable String holder) {}
