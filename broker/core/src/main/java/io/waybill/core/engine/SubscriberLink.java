package io.waybill.core.engine;

import io.waybill.core.message.Message;

/** Where a subscriber's messages go. Calls come during {@link Engine#turn}, and {@link ClientLink#flush} follows. */
public interface SubscriberLink {

    void deliver(Delivery delivery, Message message);

    /** A {@link Subscriber#pull} found nothing in time. */
    void nothingPulled();
}
