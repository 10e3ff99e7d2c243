package io.waybill.server.broker;

import io.waybill.store.FolderImage;
import io.waybill.store.LocalStore;
import io.waybill.store.StoreExport;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.rescue.Damage;
import io.waybill.trace.history.HistoryCopies;
import io.waybill.trace.history.HistoryFormat;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running broker's store and trace, held still for copying. */
final class FolderSnapshot implements FolderImage {
    private static final Logger LOG = LoggerFactory.getLogger(FolderSnapshot.class);
    private static final long MAX_WAIT_SECONDS = 60;

    private final Disk trace;
    private final StoreExport store;
    private final List<StoreExport.File> files = new ArrayList<>();

    /** It waits for a checkpoint in progress. */
    FolderSnapshot(Volume volume, LocalStore from) throws IOException {
        // The trace is measured first, since a trace that is ahead of its store is set aside.
        trace = volume.folder(TRACE);
        for (String name : trace.list()) {
            if (HistoryFormat.isHistory(name)) {
                try (DiskFile file = trace.open(name)) {
                    files.add(new StoreExport.File(TRACE + "/" + name, file.size()));
                } catch (NoSuchFileException shed) {
                    // It has just passed the trace's age or size.
                }
            }
        }
        try {
            store = from.export().orTimeout(MAX_WAIT_SECONDS, TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            throw new IOException("the store cannot be copied now: " + e.getCause(), e);
        }
        files.addAll(0, store.files());
    }

    @Override
    public List<StoreExport.File> files() {
        return List.copyOf(files);
    }

    @Override
    public int read(String name, long position, byte[] into, int length) throws IOException {
        if (!FolderImage.isOfTrace(name)) {
            return store.read(name, position, into, length);
        }
        try (DiskFile file = trace.open(name.substring(TRACE.length() + 1))) {
            return file.read(position, into, 0, length);
        } catch (NoSuchFileException shed) {
            return 0;
        }
    }

    @Override
    public boolean isIntact(String name) throws IOException {
        return FolderImage.isOfTrace(name) ? damageToTrace(name) == null : store.isIntact(name);
    }

    /** Reads all that is to be copied of one of the trace's files, and logs what it finds. */
    @Nullable
    Damage damageToTrace(String name) {
        long bytes = files.stream()
                .filter(file -> file.name().equals(name))
                .mapToLong(StoreExport.File::bytes)
                .sum();
        Damage damage = HistoryCopies.firstDamage(trace, name.substring(TRACE.length() + 1), bytes);
        if (damage != null) {
            LOG.warn("A copy leaves out damaged history, which costs no message: {}/{}", TRACE, damage);
        }
        return damage;
    }

    @Override
    public void close() {
        store.close();
    }
}
