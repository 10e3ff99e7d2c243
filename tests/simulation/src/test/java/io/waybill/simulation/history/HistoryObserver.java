package io.waybill.simulation.history;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Message;
import io.waybill.core.state.BrokerState;

/** Looks on as the history grows. */
public interface HistoryObserver {

    /** A message leaves the broker. The copy is still as it was before. */
    default void delivering(ObservedConsumer consumer, ExpectedCopy copy, Delivery delivery, Message message) {}

    /** The broker has dropped a consumer as hung. */
    default void timedOut(ObservedConsumer consumer) {}

    /** A browse has come to its end. */
    default void browsed(ObservedBrowse browse) {}

    /** The broker holds a message back because it cannot read it. */
    default void quarantined(ObservedMessage sent) {}

    /** The engine has taken one step. */
    default void worked(long units, long records) {}

    /** A process has recovered this state. */
    default void started(BrokerState state) {}

    /** The faults are over, and the clients have had all the time that they could need. */
    default void finished(BrokerState state) {}
}
