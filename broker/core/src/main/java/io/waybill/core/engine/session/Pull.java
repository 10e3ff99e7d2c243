package io.waybill.core.engine.session;

import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.runtime.Timers;
import org.jspecify.annotations.Nullable;

/** A subscriber's request for one message, or for all that its credit allows. It ends empty only after dispatch has had one more look. */
final class Pull {

    private final Timers timers;
    private final Runnable dispatch;
    private long lastTimeoutMs;
    private boolean pending;
    private boolean draining;
    private boolean overdue;
    private Timers.@Nullable Timer timeout;

    Pull(Timers timers, Runnable dispatch) {
        this.timers = timers;
        this.dispatch = dispatch;
    }

    void start(long timeoutMs) {
        stop();
        pending = true;
        lastTimeoutMs = timeoutMs;
        overdue = timeoutMs <= 0;
        if (!overdue && timeoutMs != Subscriber.WAIT_FOREVER) {
            timeout = timers.after(timeoutMs, () -> {
                overdue = true;
                dispatch.run();
            });
        }
        dispatch.run();
    }

    void drain() {
        stop();
        draining = true;
        overdue = true;
        dispatch.run();
    }

    /** What it was given could not be sent after all. */
    void startAgain() {
        start(lastTimeoutMs);
    }

    void served() {
        if (!draining) {
            stop();
        }
    }

    boolean isDraining() {
        return draining;
    }

    void stop() {
        pending = false;
        draining = false;
        overdue = false;
        if (timeout != null) {
            timeout.cancel();
            timeout = null;
        }
    }

    boolean isPending() {
        return pending;
    }

    boolean isOverdue() {
        return overdue;
    }
}
