package io.waybill.raft;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Keeps the Raft log short. Only the node's thread drives it. */
final class LogPurger {
    private static final long EVERY_NS = TimeUnit.MILLISECONDS.toNanos(250);

    /** What is kept for a member that is behind takes at most this part of the disk. */
    private static final int KEPT_PART_OF_DISK = 8;

    /** With less than this free, nothing is kept for others. */
    private static final long MIN_FREE_BYTES = 128 << 20;

    private final NodeFolder folder;
    private final long keepBytes;
    private CompletableFuture<?> purge = CompletableFuture.completedFuture(null);
    private long lookedAtNs = System.nanoTime();

    LogPurger(NodeFolder folder, long keepLogBytes) throws IOException {
        this.folder = folder;
        this.keepBytes = Math.min(keepLogBytes, folder.disk.totalBytes() / KEPT_PART_OF_DISK);
    }

    void tend(Consensus consensus, AppliedIndex appliedIndex) throws IOException {
        if (!purge.isDone() || System.nanoTime() - lookedAtNs < EVERY_NS) {
            return;
        }
        lookedAtNs = System.nanoTime();
        long freeBytes = folder.disk.usableBytes();
        if (freeBytes < MIN_FREE_BYTES) {
            appliedIndex.release(consensus.slowestIndex(), 0, 0);
        } else {
            // For a copy, the log may grow to half of the room.
            appliedIndex.release(consensus.slowestIndex(), keepBytes, Math.max(keepBytes, freeBytes));
        }
        if (!appliedIndex.released().equals(folder.position())) {
            purge = consensus.purge();
        }
    }
}
