package io.waybill.simulation.client;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Subscription;
import io.waybill.simulation.history.ObservedBacklog;

/** Where a consumer takes its messages from. */
public interface ConsumerSource {

    /** The backlog to subscribe to now, after whatever must be done on this connection first. */
    ObservedBacklog choose(SimulatedClient owner) throws Refusal;

    Subscription subscription(String consumerId, int prefetch);

    /** The subscribe has been made, on the owner's present connection. */
    default void subscribed(SimulatedClient owner) {}

    /** The consumer is closed or has lost its connection. */
    default void left() {}
}
