package io.waybill.support.history;

/** A queue or a durable subscription. It is owed all that is sent to its destination. */
public record MessageSource(String name, String destination, Policy policy) {
    public enum Policy {
        UNGROUPED,
        STICKY,
        STRICT,
        /** Ungrouped, and its consumers fail every message, so each must end as a dead letter. */
        ALWAYS_FAILS,
        /** Sticky, and its consumer leaves a backlog on purpose until the run ends. */
        LAGS;

        public boolean isGrouped() {
            return this != UNGROUPED && this != ALWAYS_FAILS;
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
