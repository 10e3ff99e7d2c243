package io.waybill.store.rescue;

import io.waybill.core.state.BrokerState;
import io.waybill.store.LocalStore;
import io.waybill.store.StoreEnvironment;
import io.waybill.store.StoreExport;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.LocalDisk;
import io.waybill.store.disk.ScratchMemory;
import io.waybill.store.format.DamagedStoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;

/** A copy of a running store, in a folder that nothing else uses. */
public final class CopiedStore {
    public interface Progress {
        /** It may call the check off by throwing. */
        void fileChecked() throws IOException;
    }

    private CopiedStore() {}

    /**
     * Opens it as a start would, checks every checksum, and closes its log as a clean stop does, so that later damage to
     * its last write is not taken for a tear.
     *
     * @return the sequence of its last record
     * @throws DamagedStoreException if any file is damaged
     */
    public static long checkAndSeal(Path folder, Progress progress) throws IOException {
        Disk disk = LocalDisk.at(folder);
        StoreEnvironment inline = new StoreEnvironment(
                Runnable::run,
                Runnable::run,
                Runnable::run,
                Runnable::run,
                System::nanoTime,
                new SecureRandom()::nextInt);
        try (ScratchMemory scratch = new ScratchMemory(folder.resolve("entries.scratch"))) {
            BrokerState state = new BrokerState(scratch);
            try (LocalStore store = LocalStore.open(disk, inline, LocalStore.segmentBytesFor(disk), state);
                    StoreExport export = store.export().join()) {
                for (StoreExport.File file : export.files()) {
                    if (!export.isIntact(file.name())) {
                        throw new DamagedStoreException(disk.describe(file.name()), "fails a checksum");
                    }
                    progress.fileChecked();
                }
            }
            return state.sequence();
        }
    }
}
