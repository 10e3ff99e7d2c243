package io.waybill.core.engine.api;

import io.waybill.core.message.Destination;
import io.waybill.core.record.DeadLetter;
import org.jspecify.annotations.Nullable;

/** What the broker knows of a message that it hands to a client, beyond what its sender put in it. */
public interface DeliveryInfo {

    /** Positive, unique in its backlog, and the same at every delivery. Not ascending in dispatch order. */
    long sequence();

    /** Its JMSDestination, which for a copy or a dead letter is not where it was sent. */
    Destination destination();

    /** Where a copy was sent to, or a dead letter taken from. */
    @Nullable
    Destination originalDestination();

    /** The destination of its queue or subscription, which may be a pattern or a system queue. */
    Destination consumedFrom();

    /** How often an application may have seen it before. */
    int redeliveries();

    /** Whether the consumer gains the message's group with it. */
    boolean firstOfGroup();

    long storedAtMs();

    @Nullable
    DeadLetter deadLetter();
}
