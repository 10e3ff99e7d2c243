package io.waybill.store;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.FileHeader;
import java.io.IOException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Files that wait to become segments. Syncing a file whose blocks already exist takes about half as long as syncing one
 * that grows, and cannot run out of space. Dead segments are reused, so that a steady flow writes its bytes only once.
 */
final class SpareSegments {

    private static final int MAX_SPARES = 4;
    /** Files are filled and synced in steps this small, because the log's own syncs queue behind each. */
    private static final int FILL_BYTES = 1 << 20;

    record Spare(String name, FileHeader header, long bytes) {}

    @FunctionalInterface
    private interface Filling {
        void fill(DiskFile file) throws IOException;
    }

    private final Disk disk;
    private final long segmentBytes;
    private final IntSupplier salts;
    private final ConcurrentLinkedDeque<Spare> ready = new ConcurrentLinkedDeque<>();
    private final AtomicLong made = new AtomicLong();

    SpareSegments(Disk disk, long segmentBytes, IntSupplier salts) {
        this.disk = disk;
        this.segmentBytes = segmentBytes;
        this.salts = salts;
    }

    int count() {
        return ready.size();
    }

    long bytes() {
        return count() * segmentBytes;
    }

    /** A prepared file, or else an empty one. */
    Spare take() throws IOException {
        Spare spare = ready.pollFirst();
        return spare != null ? spare : make(0);
    }

    void prepare() throws IOException {
        ready.addLast(make(segmentBytes));
    }

    /** Takes a dead segment's file, to reuse or to delete. */
    void recycle(Segment dead) throws IOException {
        if (dead.isDamaged()
                || count() >= MAX_SPARES
                || dead.fileBytes > segmentBytes
                || dead.fileBytes < segmentBytes - segmentBytes / 8) {
            disk.delete(dead.name());
            return;
        }
        String name = nextName();
        disk.rename(dead.name(), name);
        try (DiskFile file = disk.open(name)) {
            ready.addLast(finish(file, name, dead.salt));
        }
    }

    /** Gives one spare's space back, and says whether there was one. */
    boolean dropOne() throws IOException {
        Spare spare = ready.pollLast();
        if (spare != null) {
            disk.delete(spare.name());
        }
        return spare != null;
    }

    /** One that is not kept ready, with these bytes at this offset. */
    Spare makeWith(long offset, byte[] bytes, Runnable afterEachStep) throws IOException {
        return make(file -> {
            for (int at = 0; at < bytes.length; at += FILL_BYTES) {
                file.write(offset + at, bytes, at, Math.min(FILL_BYTES, bytes.length - at));
                file.sync();
                afterEachStep.run();
            }
        });
    }

    private Spare make(long bytes) throws IOException {
        return make(file -> {
            byte[] zeros = new byte[(int) Math.min(FILL_BYTES, bytes)];
            for (long at = 0; at < bytes; at += zeros.length) {
                file.write(at, zeros, 0, (int) Math.min(zeros.length, bytes - at));
                file.sync();
            }
        });
    }

    private Spare make(Filling filling) throws IOException {
        String name = nextName();
        try (DiskFile file = disk.create(name)) {
            filling.fill(file);
            return finish(file, name, null);
        } catch (IOException e) {
            disk.delete(name);
            throw e;
        }
    }

    private Spare finish(DiskFile file, String name, @Nullable Integer oldSalt) throws IOException {
        int salt = salts.getAsInt();
        while (oldSalt != null && salt == oldSalt) {
            salt = salts.getAsInt();
        }
        FileHeader header = new FileHeader(FileHeader.Kind.SEGMENT, salt, 0);
        header.writeTo(file);
        file.sync();
        return new Spare(name, header, file.size());
    }

    private String nextName() {
        return FileNames.unfinished("spare-" + made.incrementAndGet());
    }
}
