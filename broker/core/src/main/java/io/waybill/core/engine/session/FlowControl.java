package io.waybill.core.engine.session;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.routing.FullBacklog;
import io.waybill.core.engine.runtime.Capacity;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.Journal;
import io.waybill.core.engine.runtime.Outbox;
import io.waybill.core.message.Destination;
import io.waybill.core.port.Clock;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds back one session's sends and commits while they have no room, or while the log is behind. */
public final class FlowControl {

    /** How much may wait behind blocked sends before the connection is no longer read. */
    private static final long MAX_PILED_UP_BYTES = 2 << 20;

    /** Why its sends wait, and since when. */
    public record Blockage(Destination destination, String why, long sinceMs, long sinceElapsedMs) {}

    private final ClientInfo client;
    private final Outbox outbox;
    private final BooleanSupplier mustBeHeard;
    private final ThrottledSessions throttled;
    private final Journal journal;
    private final Capacity capacity;
    private final Clock clock;
    private final BlockedRequests blocked = new BlockedRequests();
    private @Nullable Blockage blockage;
    private long sent;
    private boolean outranLog;
    private boolean reading = true;

    /** {@code mustBeHeard} says whether one of its consumers can get further only if the connection is read. */
    FlowControl(
            ClientInfo client,
            Outbox outbox,
            BooleanSupplier mustBeHeard,
            ThrottledSessions throttled,
            EngineRuntime runtime) {
        this.client = client;
        this.outbox = outbox;
        this.mustBeHeard = mustBeHeard;
        this.throttled = throttled;
        this.journal = runtime.journal();
        this.capacity = runtime.capacity();
        this.clock = runtime.clock();
    }

    public ClientInfo client() {
        return client;
    }

    public @Nullable Blockage blockage() {
        return blockage;
    }

    public long sent() {
        return sent;
    }

    public void countSend() {
        sent++;
        if (journal.isBehind() && !outranLog) {
            outranLog = true;
            throttled.add(this);
        }
    }

    void admit(Supplier<List<?>> lines, BlockedRequests.Request request) {
        blocked.submit(lines, request);
        if (!blocked.isEmpty()) {
            throttled.add(this);
        }
    }

    boolean hasHeapToHoldBack(int size) {
        return throttled.haveHeapToHoldBack(size);
    }

    void blockedAt(FullBacklog full) {
        if (blockage == null) {
            blockage = new Blockage(
                    full.target().destination(), full.explain(capacity), clock.wallMs(), clock.elapsedMs());
        }
    }

    /**
     * Lets in what now has room, and returns whether the session is still held back. A sender that does not wait for
     * answers can be slowed only by not reading its socket. That would hold up acknowledgements too, so while a
     * consumer on it has to be heard the socket is read on, and what piles up goes to disk over the limit.
     */
    boolean regulate() {
        boolean mustListen = !blocked.isEmpty() && mustBeHeard.getAsBoolean();
        blocked.retry(mustListen ? MAX_PILED_UP_BYTES : Long.MAX_VALUE);
        if (blocked.isEmpty()) {
            blockage = null;
        }
        outranLog &= journal.isBehind();
        boolean read = !outranLog && blocked.piledUpBytes() <= MAX_PILED_UP_BYTES;
        if (read != reading) {
            reading = read;
            outbox.reading(read);
        }
        return outranLog || !blocked.isEmpty();
    }

    long heldBackBytes() {
        return blocked.bytes();
    }

    void end() {
        blocked.end();
    }
}
