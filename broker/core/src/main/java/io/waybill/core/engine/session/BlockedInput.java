package io.waybill.core.engine.session;

import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.Outbox;

/**
 * The time for which a connection is not read because its sends have no room. The request that would make room, such as
 * the opening of a consumer, may lie behind them. Nothing can show whether it does, short of reading on. So if no room
 * is made for a while, its sends are let in over the limit, ever more slowly.
 */
final class BlockedInput {

    private static final long GRACE_MS = 5_000;
    private static final long BYTES_IN_FIRST_SECOND = 1 << 20;

    /** A full disk refuses sends, and one whose sender has moved on would be lost. */
    private static final long MIN_DISK_ROOM_BYTES = 64 << 20;

    private final EngineRuntime runtime;
    private final Outbox outbox;
    private final ThrottledSessions throttled;
    private final OverflowAllowance own;
    private final OverflowAllowance shared;
    private long overflowBytes;
    private boolean bufferIsSmall;

    BlockedInput(EngineRuntime runtime, Outbox outbox, ThrottledSessions throttled) {
        this.runtime = runtime;
        this.outbox = outbox;
        this.throttled = throttled;
        this.own = new OverflowAllowance(BYTES_IN_FIRST_SECOND, runtime.clock().elapsedMs() + GRACE_MS);
        this.shared = throttled.joinOverflow();
    }

    /** One of its requests found room, so the connection is getting on. */
    void progressed() {
        if (overflowBytes == 0) {
            own.postponeTo(runtime.clock().elapsedMs() + GRACE_MS);
        }
    }

    /** What the socket's buffer holds by now is let in first. From then on little can gather before a new request. */
    void shrinkBufferIfDue() {
        if (!bufferIsSmall && own.hasStarted(runtime.clock().elapsedMs())) {
            bufferIsSmall = true;
            outbox.shrinkReceiveBuffer(bytes -> own.spend(-bytes));
        }
    }

    boolean mayOverflow() {
        long nowMs = runtime.clock().elapsedMs();
        return own.isLeft(nowMs)
                && shared.isLeft(nowMs)
                && !runtime.journal().isBehind()
                && !runtime.capacity().isDiskFullFor(MIN_DISK_ROOM_BYTES);
    }

    void overflowed(int bytes) {
        overflowBytes += bytes;
        own.spend(bytes);
        shared.spend(bytes);
    }

    void end() {
        shared.spend(-overflowBytes);
        throttled.leaveOverflow();
        if (bufferIsSmall) {
            outbox.restoreReceiveBuffer();
        }
    }
}
