package io.waybill.server.cli.store;

import static io.waybill.store.FolderImage.TRACE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.server.broker.DataFolder;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.FolderLock;
import io.waybill.store.disk.LocalDisk;
import io.waybill.store.disk.ScratchMemory;
import io.waybill.store.rescue.Damage;
import io.waybill.store.rescue.DamageReport;
import io.waybill.store.rescue.NewStore;
import io.waybill.store.rescue.StoreVerifier;
import io.waybill.trace.history.HistoryCheck;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** A data folder that has been examined. No broker can start on it until this is closed, and nothing in it changes. */
public final class StoreFolder implements Closeable {

    private final Path path;
    private final Closeable lock;
    private final ScratchMemory scratch = temporaryMemory();
    private final HistoryCheck history;
    private final StoreVerifier examination;
    private final boolean storeDamaged;

    /** Throws if it cannot be examined: it is in use, holds no store, cannot be read or is of a later format. */
    public StoreFolder(Path path) throws IOException {
        this.path = path;
        Disk disk = LocalDisk.forReading(path);
        if (!Files.isDirectory(path) || !StoreVerifier.isStore(disk)) {
            throw new IOException(path + " is not a data folder: it has no checkpoint and no segment");
        }
        lock = FolderLock.share(path);
        try {
            history = checkHistory(path);
            examination = new StoreVerifier(disk, history, scratch);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
        storeDamaged = report().damage.count() > 0;
        for (Damage each : history.damage()) {
            report().damage.add(new Damage(TRACE + "/" + each.file(), each.offset(), each.what()));
        }
    }

    public DamageReport report() {
        return examination.report();
    }

    /** Damage to the trace alone costs no message, and does not stop a broker. */
    public boolean isStoreDamaged() {
        return storeDamaged;
    }

    /** Writes a new data folder, which is whole or refused by a broker. */
    public void salvageTo(Path folder) throws IOException {
        try (NewStore target = new NewStore(folder)) {
            examination.saveTo(target);
            for (Map.Entry<String, Long> sound : history.soundBytes().entrySet()) {
                copy(TRACE + "/" + sound.getKey(), sound.getValue(), target);
            }
            byte[] json = (ReportJson.of(report()).toPrettyString() + "\n").getBytes(UTF_8);
            target.copy(DataFolder.SALVAGE_REPORT, new ByteArrayInputStream(json), json.length);
            target.finish();
        }
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            scratch.close();
        }
    }

    private static HistoryCheck checkHistory(Path folder) throws IOException {
        Path trace = folder.resolve(TRACE);
        return new HistoryCheck(Files.isDirectory(trace) ? LocalDisk.forReading(trace) : null);
    }

    static ScratchMemory temporaryMemory() {
        return new ScratchMemory(Path.of(System.getProperty("java.io.tmpdir"), "waybill-" + UUID.randomUUID()));
    }

    private void copy(String name, long maxBytes, NewStore target) throws IOException {
        try (InputStream in = Files.newInputStream(path.resolve(name))) {
            target.copy(name, in, maxBytes);
        }
    }
}
