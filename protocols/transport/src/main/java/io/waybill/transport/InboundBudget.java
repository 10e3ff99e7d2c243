package io.waybill.transport;

import io.netty.util.AttributeKey;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the memory that large frames take between their sockets and the log, over all of a broker's connections.
 *
 * <p>Frames share the budget by the bytes that have come, so a slow sender takes little. Once it is spent they wait,
 * except for one at a time, the finisher, which leaves the budget and is read to its end. So half-read frames cannot
 * deadlock, and they never take more than the budget and one frame. Any thread may call.
 */
public final class InboundBudget {

    /** A frame is large once this much of it has come. Smaller ones meet the budget only if there are very many. */
    public static final int LARGE_BYTES = 256 << 10;

    /** Where a {@link SocketEndpoint} finds it. A channel without one has no budget. */
    public static final AttributeKey<InboundBudget> OF_CHANNEL = AttributeKey.valueOf(InboundBudget.class, "budget");

    /** While others wait for it, the finisher must get this far in each period. */
    static final int MIN_PROGRESS_BYTES = 1 << 20;

    public static final long PERIOD_SECONDS = 10;

    /** The reader of a frame. It is called under the budget's lock, so it only passes the news to its own thread. */
    public interface Reader {

        /** {@link Claim#mayRead} has changed. */
        void wake();

        /** Give up the frame. */
        void evict(String reason);
    }

    private enum State {
        SHARING,
        WAITING,
        FINISHING,
        ENDED
    }

    private final long limitBytes;
    private final Executor whenLogged;
    private final Executor afterPeriod;
    private final Set<Claim> waiting = new LinkedHashSet<>();
    private long sharedBytes;
    private @Nullable Claim finisher;

    /**
     * @param whenLogged runs a task once all that the engine's thread was given before it is on disk
     * @param afterPeriod runs a task {@link #PERIOD_SECONDS} later
     */
    public InboundBudget(long limitBytes, Executor whenLogged, Executor afterPeriod) {
        this.limitBytes = limitBytes;
        this.whenLogged = whenLogged;
        this.afterPeriod = afterPeriod;
    }

    public Claim claim(Reader reader) {
        return new Claim(reader);
    }

    /** One large frame's part of the budget. */
    public final class Claim {

        private final Reader reader;
        private volatile State state = State.SHARING;
        private long bytes;

        private Claim(Reader reader) {
            this.reader = reader;
        }

        /** The finisher reads on even if its connection is held back, since others wait for it. */
        public boolean mayRead(boolean otherwise) {
            State now = state;
            return now == State.FINISHING || (otherwise && now != State.WAITING);
        }

        /** This much of the frame has come. Ask {@link #mayRead} afterwards. */
        public void growTo(long arrivedBytes) {
            grow(this, arrivedBytes);
        }

        /** The frame has been handed to the engine's thread. Its room is free once it is on disk. */
        public void complete() {
            complete(Runnable::run);
        }

        /** For a frame that may wait there behind others. {@code whenHandled} runs a task once it no longer does. */
        void complete(Executor whenHandled) {
            end(this);
            whenHandled.execute(() -> whenLogged.execute(() -> release(this)));
        }

        /** The frame was dropped. */
        public void abandon() {
            end(this);
            release(this);
        }
    }

    private synchronized void grow(Claim claim, long bytes) {
        if (claim != finisher) {
            sharedBytes += bytes - claim.bytes;
        }
        claim.bytes = bytes;
        if (claim.state == State.SHARING && sharedBytes > limitBytes) {
            claim.state = State.WAITING;
            waiting.add(claim);
            admit();
        }
    }

    private synchronized void end(Claim claim) {
        claim.state = State.ENDED;
        waiting.remove(claim);
    }

    private synchronized void release(Claim claim) {
        if (claim == finisher) {
            finisher = null;
        } else {
            sharedBytes -= claim.bytes;
        }
        admit();
    }

    private void admit() {
        if (finisher == null && sharedBytes > limitBytes && !waiting.isEmpty()) {
            Claim first = waiting.iterator().next();
            waiting.remove(first);
            finisher = first;
            sharedBytes -= first.bytes;
            wake(first, State.FINISHING);
            watch(first);
        }
        if (sharedBytes <= limitBytes) {
            waiting.forEach(claim -> wake(claim, State.SHARING));
            waiting.clear();
        }
    }

    private static void wake(Claim claim, State state) {
        claim.state = state;
        claim.reader.wake();
    }

    private void watch(Claim claim) {
        long bytesBefore = claim.bytes;
        afterPeriod.execute(() -> checkProgress(claim, bytesBefore));
    }

    private synchronized void checkProgress(Claim claim, long bytesBefore) {
        if (claim.state != State.FINISHING) {
            return;
        }
        if (waiting.isEmpty() || claim.bytes - bytesBefore >= MIN_PROGRESS_BYTES) {
            watch(claim);
        } else {
            claim.reader.evict("less than " + (MIN_PROGRESS_BYTES >> 20) + " MB of its large message came in "
                    + PERIOD_SECONDS + " s, while others waited for the memory");
        }
    }
}
