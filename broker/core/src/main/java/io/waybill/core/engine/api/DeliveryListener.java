package io.waybill.core.engine.api;

import io.waybill.core.message.Message;

/** Where a subscriber's messages go. Calls come during the engine's turn, and {@link SessionListener#flush} follows. */
public interface DeliveryListener {

    void deliver(Delivery delivery, Message message);

    /** A {@link Subscriber#pull} found nothing in time. */
    void nothingPulled();

    /** It gets nothing more until it acknowledges, although its prefetch has room. */
    default void awaitsAcknowledgement() {}

    /** Ends a {@link Subscriber#drain}. */
    default void drained() {}
}
