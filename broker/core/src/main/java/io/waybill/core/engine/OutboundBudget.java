package io.waybill.core.engine;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The bytes of messages between dispatch and their sockets, over all connections. Each consumer gets a copy of its own,
 * and any window lets one message through. So once the budget is spent, large messages stay in their backlogs.
 */
final class OutboundBudget {

    /** A message up to this size never waits for the budget. */
    private static final int SMALL_BYTES = 256 << 10;

    private static final long MIN_LIMIT_BYTES = 32 << 20;

    private final long limitBytes;
    private final Set<Dispatcher> waiting = new LinkedHashSet<>();
    private long bytes;

    OutboundBudget(long memoryBytes) {
        limitBytes = Math.max(MIN_LIMIT_BYTES, memoryBytes);
    }

    long bytes() {
        return bytes;
    }

    void count(long more) {
        bytes += more;
        if (bytes < limitBytes && !waiting.isEmpty()) {
            wakeWaiting();
        }
    }

    boolean isSpentFor(int size) {
        return bytes >= limitBytes && size > SMALL_BYTES;
    }

    /** If it does not, the backlog is woken when it might. */
    boolean admits(int size, Dispatcher from) {
        boolean admits = !isSpentFor(size);
        if (!admits) {
            waiting.add(from);
        }
        return admits;
    }

    /** While anything waits, those who hold the budget must read or go. Whatever still waits will ask again. */
    void endPeriod(Iterable<Client> clients) {
        if (!waiting.isEmpty()) {
            clients.forEach(client -> client.outbox.hurry());
            wakeWaiting();
        }
    }

    private void wakeWaiting() {
        waiting.forEach(Dispatcher::wake);
        waiting.clear();
    }
}
