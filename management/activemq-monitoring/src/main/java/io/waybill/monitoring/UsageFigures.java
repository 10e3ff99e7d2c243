package io.waybill.monitoring;

import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.status.BrokerFigures;

/** The broker's use of its limits, as ActiveMQ's systemUsage has it. */
record UsageFigures(BrokerFigures figures, BrokerLimits limits) {

    int memoryPercent() {
        return percent(figures.memoryBytes(), limits.memoryBytes());
    }

    /** The configured limit, unless the disk would be full before it, so that 100% always means that sends stop. */
    long storeLimitBytes() {
        long room = Math.max(0, figures.diskRoomBytes());
        return room > limits.diskBytes() - figures.diskBytes() ? limits.diskBytes() : figures.diskBytes() + room;
    }

    int storePercent() {
        return percent(figures.diskBytes(), storeLimitBytes());
    }

    /** A destination without a limit of its own shares the broker's. */
    static long memoryLimit(long own, BrokerLimits limits) {
        return own == Long.MAX_VALUE ? limits.memoryBytes() : own;
    }

    static int percent(long used, long limit) {
        return limit <= 0 ? 100 : (int) (100.0 * used / limit);
    }
}
