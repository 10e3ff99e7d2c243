package io.waybill.amqp.session;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Paces a connection's compressed messages. The engine counts them as they are stored, so all that it hands over could
 * take a thousand times as much of the heap if it were inflated faster than the client reads.
 */
final class InflatedBodies {

    /** No further one is inflated while so much has not reached the socket. */
    private static final long MAX_BYTES = 1 << 20;

    private final Set<SendingLink> stalled = new LinkedHashSet<>();
    private boolean inflating;
    private long bytes;

    /** Whether the link may inflate one now, and must then call {@link #inflated}. If not, it is resumed when it may. */
    boolean begin(SendingLink link) {
        if (!hasRoom()) {
            stalled.add(link);
            return false;
        }
        inflating = true;
        return true;
    }

    /** {@code keptBytes} count until they are {@link #freed}. */
    void inflated(int keptBytes) {
        inflating = false;
        bytes += keptBytes;
        resumeStalled();
    }

    void freed(int keptBytes) {
        bytes -= keptBytes;
        resumeStalled();
    }

    void forget(SendingLink link) {
        stalled.remove(link);
    }

    private boolean hasRoom() {
        return !inflating && bytes < MAX_BYTES;
    }

    private void resumeStalled() {
        while (hasRoom() && !stalled.isEmpty()) {
            SendingLink first = stalled.iterator().next();
            stalled.remove(first);
            first.sendWaiting();
        }
    }
}
