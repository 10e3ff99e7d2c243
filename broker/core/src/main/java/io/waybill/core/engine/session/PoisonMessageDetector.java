package io.waybill.core.engine.session;

import io.waybill.core.engine.runtime.Timers;
import io.waybill.core.record.Attempts;
import org.jspecify.annotations.Nullable;

/**
 * Finds the message that crashes a consumer. A broken socket does not say which message was at fault, so those that
 * were in hand at two failures are suspects, and a subscriber holds a suspect alone. A consumer that waits for a whole
 * batch would hang on that, so the window widens whenever it has held things up for a while.
 */
final class PoisonMessageDetector {

    static final int FAILURES_OF_A_SUSPECT = 2;

    private static final int MAX_WINDOW = 1 << 19;
    private static final long FIRST_WAIT_MS = 1000;
    private static final long LATER_WAIT_MS = 250;
    /** Each further failure doubles the first wait, so that a consumer that crashes slowly is caught alone too. */
    private static final int MAX_DOUBLINGS = 6;

    private final Timers timers;
    private final Runnable widened;
    private int window = 1;
    private int suspectsHeld;
    private int mostFailures;
    private Timers.@Nullable Timer widening;

    PoisonMessageDetector(Timers timers, Runnable widened) {
        this.timers = timers;
        this.widened = widened;
    }

    boolean admits(Attempts next, int held) {
        return (suspectsHeld == 0 && !isSuspect(next)) || held < window;
    }

    /** It kept an entry from a subscriber that had room for it. */
    void heldUp(Attempts next) {
        if (widening == null) {
            int doublings = Math.max(mostFailures, next.failures()) - FAILURES_OF_A_SUSPECT;
            long waitMs = window > 1 ? LATER_WAIT_MS : FIRST_WAIT_MS << Math.min(doublings, MAX_DOUBLINGS);
            widening = timers.after(waitMs, () -> {
                widening = null;
                window = Math.min(2 * window, MAX_WINDOW);
                widened.run();
            });
        }
    }

    void took(Attempts attempts) {
        if (isSuspect(attempts)) {
            suspectsHeld++;
            mostFailures = Math.max(mostFailures, attempts.failures());
        } else if (suspectsHeld == 0) {
            window = 1;
        }
    }

    void released(Attempts attempts) {
        if (isSuspect(attempts) && --suspectsHeld == 0) {
            mostFailures = 0;
        }
        if (widening != null) {
            widening.cancel();
            widening = null;
        }
    }

    private static boolean isSuspect(Attempts attempts) {
        return attempts.failures() >= FAILURES_OF_A_SUSPECT;
    }
}
