package io.waybill.core.status;

import io.waybill.core.message.Destination;
import org.jspecify.annotations.Nullable;

/**
 * Something that makes no progress, and why.
 */
public record Stall(Kind kind, @Nullable Destination destination, String reason, String explanation, long sinceMs) {

    public enum Kind {
        NO_PROGRESS,
        BLOCKED_PRODUCERS,
        DISK_FULL
    }

    public Stall explainedAs(String sentence) {
        return new Stall(kind, destination, reason, sentence, sinceMs);
    }
}
