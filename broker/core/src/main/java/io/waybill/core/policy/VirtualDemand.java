package io.waybill.core.policy;

/** What makes a broker ask a bridge for the virtual topics and composites that lead to its own destinations. */
public enum VirtualDemand {
    NONE,
    /** A consumer of such a destination. */
    CONSUMERS,
    /** That, or such a queue by itself. */
    QUEUES
}
