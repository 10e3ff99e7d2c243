package io.waybill.core.engine.session;

import io.waybill.core.engine.queue.QueueConsumers;
import io.waybill.core.engine.runtime.Timers;
import org.jspecify.annotations.Nullable;

/**
 * Some applications open a consumer for each message, as Spring's {@code JmsTemplate.receive} does, and each would be
 * sent a whole prefetch only to give it back. So on a backlog where that keeps happening, a new consumer gets a few
 * messages first. It gets the rest once it has taken a second one, or after a moment, since most clients do not report
 * each message that they take.
 */
final class SlowStart {

    static final int SINGLE_RECEIVES_IN_A_ROW = 8;
    static final int FIRST_MESSAGES = 4;
    static final long DURATION_MS = 25;

    private final Timers timers;
    private final Runnable wake;
    private @Nullable QueueConsumers backlog;
    private Timers.@Nullable Timer timer;

    SlowStart(Timers timers, Runnable wake) {
        this.timers = timers;
        this.wake = wake;
    }

    /** For a consumer of that one backlog. */
    void begin(QueueConsumers consumers) {
        backlog = consumers;
        if (consumers.singleReceivesInARow() >= SINGLE_RECEIVES_IN_A_ROW) {
            timer = timers.after(DURATION_MS, () -> {
                timer = null;
                wake.run();
            });
        }
    }

    boolean holdsBack(long taken, int unread) {
        return timer != null && taken <= 1 && unread >= FIRST_MESSAGES;
    }

    /** The consumer has ended. One that left nothing unread says nothing about the next. */
    void end(long taken, int unread) {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
        if (backlog != null && (taken > 1 || (taken == 1 && unread > 0))) {
            backlog.noteEnded(taken == 1);
        }
    }
}
