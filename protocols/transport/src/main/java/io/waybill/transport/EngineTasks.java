package io.waybill.transport;

import java.util.ArrayDeque;

/**
 * One connection's work on the engine's thread, in order. Its slices are short, so that what it stores is dispatched
 * while the processor's cache still has it. A connection whose requests are costly also pauses between slices while others
 * are active: a client that waits for each answer uses only a moment of its turn, so it needs many turns to get its share.
 */
final class EngineTasks {

    private static final long SLICE_NS = 700_000;

    /** An ordinary send takes a few microseconds. */
    private static final long COSTLY_REQUEST_NS = 50_000;

    /** One slow slice may only have met a garbage collection. */
    private static final int COSTLY_SLICES_BEFORE_PAUSE = 2;

    private static final int PAUSE_FACTOR = 3;
    private static final long MAX_PAUSE_NS = 100_000_000;

    /** Work that can be done bit by bit. */
    interface Task {

        /** Does the next bit, and returns how many requests that was. */
        int advance();

        default boolean isDone() {
            return true;
        }
    }

    private final SocketEndpoint<?, ?> socket;
    private final ArrayDeque<Task> tasks = new ArrayDeque<>(2);
    private long lastSlice;
    private int costlySlices;

    EngineTasks(SocketEndpoint<?, ?> socket) {
        this.socket = socket;
    }

    void add(Task task) {
        tasks.addLast(task);
        if (tasks.size() == 1) {
            runSlice();
        }
    }

    /** Runs it ahead of all that waits. The other connections still see that this one is active. */
    void runAhead(Runnable task) {
        if (tasks.isEmpty()) {
            lastSlice = socket.budget.nextSlice();
        }
        task.run();
    }

    private void runSlice() {
        long slice = socket.budget.nextSlice();
        boolean othersAreActive = slice != lastSlice + 1;
        lastSlice = slice;
        long startNs = System.nanoTime();
        long requests = 0;
        long spentNs;
        do {
            if (socket.owner.isBusy()) {
                socket.owner.whenIdle(this::resume);
                return;
            }
            Task task = tasks.getFirst();
            requests += task.advance();
            if (task.isDone()) {
                tasks.removeFirst();
            }
            if (tasks.isEmpty()) {
                costlySlices = 0;
                return;
            }
            spentNs = System.nanoTime() - startNs;
        } while (spentNs < SLICE_NS);

        costlySlices = spentNs > requests * COSTLY_REQUEST_NS ? costlySlices + 1 : 0;
        if (othersAreActive && costlySlices >= COSTLY_SLICES_BEFORE_PAUSE) {
            socket.afterPause(Math.min(PAUSE_FACTOR * spentNs, MAX_PAUSE_NS), this::resume);
        } else {
            resume();
        }
    }

    private void resume() {
        socket.execute(this::runSlice);
    }
}
