package io.waybill.core.status;

import io.waybill.core.message.Destination;
import org.jspecify.annotations.Nullable;

/**
 * Something that makes no progress, and why.
 *
 * @param damagedId stands in for the id of the oldest message that is quarantined
 */
public record Stall(
        Kind kind,
        @Nullable Destination destination,
        String reason,
        String explanation,
        long sinceMs,
        @Nullable String damagedId) {

    public Stall(Kind kind, @Nullable Destination destination, String reason, String explanation, long sinceMs) {
        this(kind, destination, reason, explanation, sinceMs, null);
    }

    public enum Kind {
        NO_PROGRESS,
        BLOCKED_PRODUCERS,
        DISK_FULL,
        IO_ERROR,
        DAMAGED
    }

    public Stall explainedAs(String sentence) {
        return new Stall(kind, destination, reason, sentence, sinceMs, damagedId);
    }
}
