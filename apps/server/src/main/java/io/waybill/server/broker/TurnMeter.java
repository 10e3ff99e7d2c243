package io.waybill.server.broker;

import static java.util.Objects.requireNonNull;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoRegistration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Measures how long one event loop is busy between two looks at its sockets. That covers reading and decoding, every task
 * and timer, a sync on that thread and pauses of the JVM, since a client that has just written waits for all of them.
 */
final class TurnMeter {

    private static final long WINDOW_NS = TimeUnit.MINUTES.toNanos(1);

    private final LongSupplier nanoTime;
    private long windowBeganNs;
    private volatile long longestNs;
    private volatile long longestBeforeNs;

    TurnMeter(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.windowBeganNs = nanoTime.getAsLong();
    }

    /** Of this minute and the one before, so that a scrape each minute misses none. Any thread may ask. */
    long longestNs() {
        return Math.max(longestNs, longestBeforeNs);
    }

    IoHandlerFactory measuring(IoHandlerFactory handlers) {
        return executor -> new Measured(handlers.newHandler(executor));
    }

    private void record(long turnNs, long nowNs) {
        if (nowNs - windowBeganNs >= WINDOW_NS) {
            windowBeganNs = nowNs;
            longestBeforeNs = longestNs;
            longestNs = turnNs;
        } else if (turnNs > longestNs) {
            longestNs = turnNs;
        }
    }

    /** Only the handler knows how much of its run was work and how much was waiting, and it tells its context. */
    private final class Measured implements IoHandler, IoHandlerContext {
        private final IoHandler handler;
        private @Nullable IoHandlerContext loop;
        private long socketsNs;
        private long returnedNs;

        Measured(IoHandler handler) {
            this.handler = handler;
        }

        @Override
        public int run(IoHandlerContext context) {
            if (loop != null) {
                long nowNs = nanoTime.getAsLong();
                record(socketsNs + nowNs - returnedNs, nowNs);
            }
            loop = context;
            socketsNs = 0;
            int handled = handler.run(this);
            returnedNs = nanoTime.getAsLong();
            return handled;
        }

        @Override
        public boolean shouldReportActiveIoTime() {
            return true;
        }

        @Override
        public void reportActiveIoTime(long activeNs) {
            socketsNs += activeNs;
        }

        @Override
        public boolean canBlock() {
            return requireNonNull(loop).canBlock();
        }

        @Override
        public long delayNanos(long nowNs) {
            return requireNonNull(loop).delayNanos(nowNs);
        }

        @Override
        public long deadlineNanos() {
            return requireNonNull(loop).deadlineNanos();
        }

        @Override
        public void initialize() {
            handler.initialize();
        }

        @Override
        public void prepareToDestroy() {
            handler.prepareToDestroy();
        }

        @Override
        public void destroy() {
            handler.destroy();
        }

        @Override
        public IoRegistration register(IoHandle handle) throws Exception {
            return handler.register(handle);
        }

        @Override
        public void wakeup() {
            handler.wakeup();
        }

        @Override
        public boolean isCompatible(Class<? extends IoHandle> type) {
            return handler.isCompatible(type);
        }
    }
}
