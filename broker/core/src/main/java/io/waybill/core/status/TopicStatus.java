package io.waybill.core.status;

import io.waybill.core.message.Destination;

/**
 * A topic. Its ledger counts a message once for each subscription, past or present, and once for its history.
 */
public record TopicStatus(
        Destination destination,
        int subscriptions,
        int consumers,
        long retained,
        boolean sendPaused,
        boolean receivePaused,
        LedgerStatus ledger) {}
