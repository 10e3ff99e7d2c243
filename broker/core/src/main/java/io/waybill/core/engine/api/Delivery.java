package io.waybill.core.engine.api;

import io.waybill.core.message.MessageId;

/** One message in the hands of one subscriber, until it is settled or given back. */
public interface Delivery extends DeliveryInfo {

    boolean isExpiredAt(long wallMs);

    /** From 0 to 9. */
    int priority();

    /** For {@link DeliveryListener#deliver}, if the client gets it under another id than the message's own. */
    void sentAs(MessageId wireId);

    boolean wasSentAs(MessageId wireId);

    /** Whether its subscriber has yet to settle it or give it back. */
    boolean isHeld();

    /** Whether a transaction that is still undecided has acknowledged it. */
    boolean isAcknowledged();

    /** Whether its subscriber holds a later message that must not come before it. */
    boolean hasSuccessors();

    /** Whether its subscriber holds none that was dispatched before it. */
    boolean isOldest();

    /** Whether its queue has a policy for failed attempts. */
    boolean hasRetryPolicy();
}
