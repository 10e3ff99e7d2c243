package io.waybill.store;

import io.waybill.core.message.Message;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.store.disk.Disk;
import io.waybill.store.format.SplitRecord;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Bodies that are written ahead of their records, each into a spare file that then becomes the next segment. The log has
 * only to write what surrounds the body, so the records behind it hardly wait.
 */
final class LargeBodies {

    private static final int TICKS_KEPT = 120;

    /** {@code message} does not keep a body on the heap whose send was given up. */
    private record Written(WeakReference<Message> message, SpareSegments.Spare file, long atTick) {}

    private final Disk disk;
    private final SpareSegments spares;
    private final Queue<Written> written = new ConcurrentLinkedQueue<>();
    private long ticks;

    LargeBodies(Disk disk, SpareSegments spares) {
        this.disk = disk;
        this.spares = spares;
    }

    void write(Message message, DiskSharing sharing) throws IOException {
        SpareSegments.Spare file =
                spares.makeWith(SplitRecord.bodyOffset(message), SplitRecord.bodyOf(message), sharing.begin());
        written.add(new Written(new WeakReference<>(message), file, ticks));
    }

    boolean has(LogRecord record) {
        return find(record) != null;
    }

    /** The file that has this record's body, which is now the caller's, or null. */
    SpareSegments.@Nullable Spare take(LogRecord record) {
        Written found = find(record);
        return found != null && written.remove(found) ? found.file() : null;
    }

    /** Deletes those whose records have not come. */
    void tick() throws IOException {
        ticks++;
        for (Written each : List.copyOf(written)) {
            if (ticks - each.atTick() > TICKS_KEPT && written.remove(each)) {
                disk.delete(each.file().name());
            }
        }
    }

    private @Nullable Written find(LogRecord record) {
        if (written.isEmpty() || !(record.change() instanceof Change.Stored stored) || !stored.onDisk()) {
            return null;
        }
        return written.stream()
                .filter(each -> each.message().refersTo(stored.message()))
                .findFirst()
                .orElse(null);
    }
}
