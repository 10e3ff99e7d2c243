package io.waybill.support.load;

import io.waybill.support.history.ClientHistory;
import java.util.concurrent.atomic.AtomicReference;

/** What all the applications of one load share. */
record LoadContext(ClientHistory history, LoadDestinations destinations, Pace pace, AtomicReference<Phase> phase) {

    enum Phase {
        STEADY,
        /** Producers hardly rest, so that the coming fault finds much under way. */
        SURGE,
        /** Producers wait for the consumers, so that new messages cannot push on what stands still. */
        CATCH_UP,
        /** Nothing more is sent, and nothing is failed or held back. */
        DRAIN
    }

    /** Nothing is sent to a destination with so many unprocessed messages, and the lagging queue keeps half as many. */
    static final int MAX_BACKLOG = 200;

    boolean isIn(Phase expected) {
        return phase.get() == expected;
    }
}
