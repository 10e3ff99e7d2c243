package io.waybill.transport;

import io.netty.channel.Channel;
import io.netty.util.AttributeKey;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds what all of a broker's connections have read and the engine has not yet dealt with. Once it is spent, each
 * connection gets one small read at a time, so thousands that send at once take little and none has to wait for the
 * others. Any thread may call.
 */
public final class RequestBudget {

    static final AttributeKey<RequestBudget> OF_CHANNEL = AttributeKey.valueOf(RequestBudget.class, "budget");

    /** Decoded, a tiny request takes many times its bytes. */
    private static final int PART_OF_HEAP = 64;

    /** Unfinished frames are not decoded, so they may take this many times more. */
    private static final int PARTIAL_FACTOR = 4;

    private static final int MIN_READ_BYTES = 256;
    private static final int MAX_READ_BYTES = 64 << 10;

    /** A closed connection counts this long, or reads would grow in the middle of thousands that hang up together. */
    private static final long CLOSED_SECONDS = 5;

    private final long limitBytes;
    private final Executor whenLogged;
    private final AtomicInteger connections = new AtomicInteger();
    private final AtomicLong handedOverBytes = new AtomicLong();
    private final AtomicLong partialBytes = new AtomicLong();
    private CompletableFuture<Void> lastReplay = CompletableFuture.completedFuture(null);

    /** Only the engine's thread touches it. */
    private long slices;

    /** {@code whenLogged} is as {@link InboundBudget} wants it. */
    public RequestBudget(long heapBytes, Executor whenLogged) {
        this.limitBytes = heapBytes / PART_OF_HEAP;
        this.whenLogged = whenLogged;
    }

    /** A channel that is under none has one of its own, without a limit. */
    static RequestBudget of(Channel channel) {
        RequestBudget budget = channel.attr(OF_CHANNEL).get();
        return budget != null ? budget : new RequestBudget(Long.MAX_VALUE, Runnable::run);
    }

    /** Call it before anything is read. */
    public void govern(Channel channel) {
        channel.attr(OF_CHANNEL).set(this);
        channel.config().setRecvByteBufAllocator(new BudgetedReads(this));
        connections.incrementAndGet();
        channel.closeFuture().addListener(closed -> {
            if (!channel.eventLoop().isShuttingDown()) {
                var unused =
                        channel.eventLoop().schedule(connections::decrementAndGet, CLOSED_SECONDS, TimeUnit.SECONDS);
            }
        });
    }

    void countHandedOver(long bytes) {
        handedOverBytes.addAndGet(bytes);
    }

    /** For the start of each unfinished frame, up to where the {@link InboundBudget} always takes over. */
    void countPartial(long bytes) {
        if (bytes != 0) {
            partialBytes.addAndGet(bytes);
        }
    }

    boolean isSpent() {
        return handedOverBytes.get() > limitBytes;
    }

    boolean wantsSmallReads() {
        return isSpent() || hasTooManyPartial();
    }

    int smallReadBytes() {
        return (int) Math.max(MIN_READ_BYTES, Math.min(MAX_READ_BYTES, limitBytes / Math.max(1, connections.get())));
    }

    /** With how many bytes an unfinished frame comes under the {@link InboundBudget}. */
    int largeFrameBytes() {
        return hasTooManyPartial() ? 2 * smallReadBytes() : InboundBudget.LARGE_BYTES;
    }

    private boolean hasTooManyPartial() {
        return partialBytes.get() > PARTIAL_FACTOR * limitBytes;
    }

    void whenLogged(Runnable task) {
        whenLogged.execute(task);
    }

    /** Spooled input is read back one connection at a time. {@code start} runs once those before it are {@code done}. */
    synchronized void replayInTurn(Runnable start, CompletableFuture<Void> done) {
        var unused = lastReplay.thenRun(start);
        lastReplay = done;
    }

    /** Numbers the times that a connection gets the engine's thread, so that it can tell whether others do too. */
    long nextSlice() {
        return ++slices;
    }
}
