package io.waybill.amqp.session;

import java.util.HashSet;
import java.util.Set;

/**
 * Recognises one session's rollback that Qpid JMS makes by itself, for a commit after a failover. It then releases what it
 * has prefetched and yet keeps it, so its application would process those messages twice. Only a new socket clears them.
 *
 * <p>For an application's rollback the client first stops its consumers, which shows as a drain unless their credit has
 * run out. So during the first transaction, the only one that can follow a failover, no consumer's last credit is used.
 */
final class QpidRollbacks {
    private final boolean isQpidJms;

    /** The consumers that have accepted a message in the first transaction, and have had credit ever since. */
    private final Set<ConsumerLink> running = new HashSet<>();

    private int declared;
    private boolean rolledBackWhileRunning;

    QpidRollbacks(boolean isQpidJms) {
        this.isQpidJms = isQpidJms;
    }

    boolean isTransacted() {
        return declared > 0;
    }

    boolean sparesLastCredit() {
        return isQpidJms && declared == 1;
    }

    void accepted(ConsumerLink link) {
        if (sparesLastCredit() && link.sparesCredit()) {
            running.add(link);
        }
    }

    void stopped(ConsumerLink link) {
        running.remove(link);
    }

    void rolledBack() {
        rolledBackWhileRunning = !running.isEmpty();
    }

    /** Returns whether the client may go on. One that closes its session rolls back too, but declares no more. */
    boolean declare() {
        declared = Math.min(declared + 1, 2);
        running.clear();
        return !rolledBackWhileRunning;
    }
}
