package io.waybill.core.engine.session;

import io.waybill.core.engine.runtime.Timers;
import org.jspecify.annotations.Nullable;

/** Keeps one listing to the pace at which its client reads, while many clients together have much news unread. */
final class ReadingPace {

    /** A busy session does not hear that its socket has closed, so it cannot wait for ever. */
    private static final long MAX_WAIT_MS = 2000;

    private final SessionContext session;
    private final Timers timers;
    private Timers.@Nullable Timer timeout;
    private boolean timedOut;

    ReadingPace(SessionContext session, Timers timers) {
        this.session = session;
        this.timers = timers;
    }

    /** Between two steps. */
    void waitIfBehind() {
        if (timeout != null) {
            timeout.cancel();
            timeout = null;
        }
        if (!timedOut && session.isOpen() && session.outbox().isBehindOnNews()) {
            session.requests.pause();
            session.outbox().whenNewsIsRead(session.requests::resume);
            timeout = timers.after(MAX_WAIT_MS, () -> {
                timedOut = true;
                session.requests.resume();
            });
        }
    }
}
