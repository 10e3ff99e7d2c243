package io.waybill.server.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.http.call.BackupStream;
import io.waybill.store.FolderImage;
import io.waybill.store.LocalStore;
import io.waybill.store.StoreExport;
import io.waybill.store.rescue.Damage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/** A running broker's folder as a zip, whose last entry says that it is whole. One thread uses it at a time. */
final class BackupZip implements BackupStream {

    private static final int PIECE_BYTES = 256 << 10;
    private static final long MAX_WAIT_SECONDS = 30;

    private final FolderSnapshot image;
    private final Queue<StoreExport.File> files;
    private final StringBuilder lastWords;
    private final byte[] buffer = new byte[PIECE_BYTES];
    private final ByteArrayOutputStream piece = new ByteArrayOutputStream();
    private final ZipOutputStream zip = new ZipOutputStream(piece);
    private long position;
    private long until;
    private boolean ended;

    BackupZip(String brokerName, StorageRuntime storage) throws IOException {
        lastWords = new StringBuilder("A backup of the broker " + brokerName + ", begun at " + Instant.now() + ".\n");
        // A cluster confirms from its own log, and the store may be a moment behind that.
        CompletableFuture<Boolean> stored = new CompletableFuture<>();
        LocalStore store = storage.store;
        storage.engineThread.execute(() -> store.log().append(List.of(), () -> stored.complete(true)));
        if (!stored.completeOnTimeout(false, MAX_WAIT_SECONDS, TimeUnit.SECONDS).join()) {
            throw new IOException("the store has written nothing for " + MAX_WAIT_SECONDS + " s");
        }
        image = new FolderSnapshot(storage.volume, store);
        files = new ArrayDeque<>(image.files());
        // Compressing would take a core from the engine.
        zip.setLevel(Deflater.NO_COMPRESSION);
    }

    @Override
    public byte @Nullable [] next() throws IOException {
        while (piece.size() == 0 && !ended) {
            StoreExport.File file = files.peek();
            if (file != null) {
                copySome(file);
            } else {
                zip.putNextEntry(new ZipEntry(DataFolder.BACKUP_END));
                zip.write(lastWords.toString().getBytes(UTF_8));
                zip.close();
                ended = true;
            }
        }
        byte[] bytes = piece.toByteArray();
        piece.reset();
        return bytes.length == 0 ? null : bytes;
    }

    @Override
    public void close() {
        image.close();
    }

    private void copySome(StoreExport.File file) throws IOException {
        if (position == 0) {
            until = check(file);
            if (until == 0 && FolderImage.isOfTrace(file.name())) {
                files.remove();
                return;
            }
            zip.putNextEntry(new ZipEntry(file.name()));
        }
        int wanted = (int) Math.min(buffer.length, until - position);
        int count = image.read(file.name(), position, buffer, wanted);
        if (count < wanted && !FolderImage.isOfTrace(file.name())) {
            throw new IOException(file.name() + " has become shorter");
        }
        zip.write(buffer, 0, count);
        position += count;
        if (count < wanted || position == until) {
            files.remove();
            position = 0;
        }
    }

    /** Returns how much of it to copy. A damaged file of the store goes whole, for the messages behind the damage. */
    private long check(StoreExport.File file) throws IOException {
        if (FolderImage.isOfTrace(file.name())) {
            Damage damage = image.damageToTrace(file.name());
            if (damage != null) {
                lastWords.append(DataFolder.leftOutLine(damage));
                return Objects.requireNonNull(damage.offset());
            }
        } else if (!image.isIntact(file.name())) {
            lastWords
                    .append("DAMAGED: ")
                    .append(file.name())
                    .append(". 'waybill store verify' says what that costs.\n");
        }
        return file.bytes();
    }
}
