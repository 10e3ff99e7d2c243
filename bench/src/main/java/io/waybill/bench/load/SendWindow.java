package io.waybill.bench.load;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps a pipelined producer from having more than 1,000 sends unconfirmed. */
final class SendWindow {
    private static final int SIZE = 1_000;

    /** The window opens in steps, or a full one would wake its producer for every single confirmation. */
    private static final int STEP = 50;

    private final Semaphore freeSteps = new Semaphore(SIZE / STEP);
    private final AtomicLong confirmed = new AtomicLong();
    private long sent;

    void awaitRoom() throws InterruptedException {
        if (sent++ % STEP == 0) {
            freeSteps.acquire();
        }
    }

    void confirmed() {
        if (confirmed.incrementAndGet() % STEP == 0) {
            freeSteps.release();
        }
    }

    void awaitAllConfirmed() throws InterruptedException {
        while (confirmed.get() < sent) {
            TimeUnit.MILLISECONDS.sleep(1);
        }
    }
}
