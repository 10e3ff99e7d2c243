package io.waybill.core.policy;

/** How a queue hands out a group's messages. */
public enum Ordering {
    /** The group stays with one consumer, which may prefetch any number of its messages. */
    STICKY,
    /** One message of the group is out at a time, at any consumer, so its order survives a failure of that message. */
    STRICT
}
