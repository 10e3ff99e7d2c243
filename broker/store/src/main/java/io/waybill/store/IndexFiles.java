package io.waybill.store;

import com.carrotsearch.hppc.LongLongHashMap;
import io.waybill.core.state.FrozenBlock;
import io.waybill.core.state.Snapshot;
import io.waybill.core.state.UnloadedEntries;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.disk.SyncedInSteps;
import io.waybill.store.format.CheckpointWriter;
import io.waybill.store.format.DamagedStoreException;
import io.waybill.store.format.IndexWriter;
import io.waybill.store.format.IndexedBlock;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files that hold backlogs' entries for checkpoints. A block is written when it has changed, and each later checkpoint
 * only says where it is. So neither a checkpoint nor a start takes longer for a deep backlog.
 */
final class IndexFiles {

    private static final Logger LOG = LoggerFactory.getLogger(IndexFiles.class);

    /** Saying where a smaller block is would take about as much as its entries do. */
    private static final int MIN_BLOCK_ENTRIES = 4;

    private static final int MAX_SPARSE_FILES_PER_CHECKPOINT = 4;

    static final class IndexFile {
        final long number;

        /** Of one copy. */
        final long bytes;

        /** How many of its blocks the state may yet have to load. */
        private final AtomicInteger unloaded = new AtomicInteger();

        volatile boolean damaged;

        /** False once the checkpoint has no use for it, and it is kept only for blocks that are still to be loaded. */
        volatile boolean mayBeNamed = true;

        private IndexFile(long number, long bytes) {
            this.number = number;
            this.bytes = bytes;
        }
    }

    private final Disk disk;
    private final long minEntries;
    private final Runnable damageFound;
    private final ConcurrentSkipListMap<Long, IndexFile> files = new ConcurrentSkipListMap<>();
    private long lastNumber;

    /** A checkpoint with fewer than {@code minEntries} in changed blocks has them itself, which spares it a file. */
    IndexFiles(Disk disk, long minEntries, Runnable damageFound) {
        this.disk = disk;
        this.minEntries = minEntries;
        this.damageFound = damageFound;
    }

    List<IndexFile> list() {
        return List.copyOf(files.values());
    }

    boolean has(long number) {
        return files.containsKey(number);
    }

    /** For a block that the start's checkpoint names. */
    UnloadedEntries recover(IndexedBlock block) {
        IndexFile file = files.computeIfAbsent(block.file(), number -> {
            try (DiskFile opened = disk.open(IndexedBlock.fileName(number))) {
                return new IndexFile(number, opened.size() / 2);
            } catch (NoSuchFileException e) {
                throw new UncheckedIOException(
                        new DamagedStoreException(disk.describe(IndexedBlock.fileName(number)), "is missing"));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        file.unloaded.incrementAndGet();
        lastNumber = Math.max(lastNumber, file.number);
        return new Saved(block);
    }

    /** One of its two copies is damaged, so the next checkpoint writes its blocks anew. */
    void markDamaged(IndexFile file) {
        if (!file.damaged) {
            file.damaged = true;
            LOG.warn(
                    "One of the two copies in {} is damaged. The other is used, and the file is replaced",
                    disk.describe(IndexedBlock.fileName(file.number)));
            damageFound.run();
        }
    }

    private final class Saved implements UnloadedEntries {
        private final IndexedBlock block;

        Saved(IndexedBlock block) {
            this.block = block;
        }

        IndexFile file() {
            return Objects.requireNonNull(files.get(block.file()));
        }

        @Override
        public Summary summary() {
            return block.summary();
        }

        @Override
        public void forEach(Snapshot.EntryVisitor visitor) {
            try {
                if (!block.read(disk, visitor)) {
                    markDamaged(file());
                }
            } catch (IOException e) {
                throw new StoreFailure(e);
            }
        }

        @Override
        public void retain() {
            file().unloaded.incrementAndGet();
        }

        @Override
        public void release() {
            file().unloaded.decrementAndGet();
        }
    }

    /** One checkpoint's part. Unless it is committed, closing it leaves all as it was. */
    final class Update implements CheckpointWriter.Index, Closeable {
        private final List<FrozenBlock> blocks;
        private final Set<Long> replaced = new HashSet<>();
        private final Map<FrozenBlock, IndexedBlock> placed = new HashMap<>();
        private final long number = ++lastNumber;
        private final boolean makesFile;
        private final Runnable afterEachStep;
        private @Nullable DiskFile file;
        private @Nullable IndexWriter writer;
        private long bytes;
        private boolean mayBeNamed;

        Update(Snapshot snapshot, Runnable afterEachStep) {
            this.afterEachStep = afterEachStep;
            blocks = snapshot.sections().stream()
                    .filter(section -> section.transaction() == 0)
                    .flatMap(section -> section.blocks().stream())
                    .toList();
            LongLongHashMap usedBytes = new LongLongHashMap();
            for (FrozenBlock block : blocks) {
                if (block.saved() instanceof Saved saved) {
                    usedBytes.addTo(saved.block.file(), saved.block.length());
                }
            }
            for (IndexFile each : files.values()) {
                long used = usedBytes.get(each.number);
                if (each.damaged
                        || (used > 0 && used < each.bytes / 2 && replaced.size() < MAX_SPARSE_FILES_PER_CHECKPOINT)) {
                    replaced.add(each.number);
                }
            }
            makesFile = blocks.stream()
                            .filter(block -> kept(block) == null && block.count() >= MIN_BLOCK_ENTRIES)
                            .mapToLong(FrozenBlock::count)
                            .sum()
                    >= minEntries;
        }

        private @Nullable IndexedBlock kept(FrozenBlock block) {
            return block.saved() instanceof Saved saved && !replaced.contains(saved.block.file()) ? saved.block : null;
        }

        @Override
        public @Nullable IndexedBlock place(int backlog, FrozenBlock block) throws IOException {
            IndexedBlock place = kept(block);
            if (place == null && makesFile && block.count() >= MIN_BLOCK_ENTRIES) {
                if (writer == null) {
                    file = new SyncedInSteps(disk.create(IndexedBlock.fileName(number)), afterEachStep);
                    writer = new IndexWriter(file, number);
                }
                place = writer.write(backlog, block);
            }
            if (place != null) {
                placed.put(block, place);
            }
            return place;
        }

        /** Makes its file durable, which it must be before a checkpoint names it. Returns the size of one copy. */
        long sync() throws IOException {
            if (file != null && writer != null && placed.values().stream().anyMatch(each -> each.file() == number)) {
                bytes = writer.finish();
                file.sync();
                disk.syncFolder();
                files.put(number, new IndexFile(number, bytes));
                mayBeNamed = true;
            }
            return bytes;
        }

        /** The checkpoint is durable. */
        void commit() throws IOException {
            Set<Long> needed = new HashSet<>();
            for (FrozenBlock block : blocks) {
                IndexedBlock place = placed.get(block);
                block.savedAs(place == null ? null : new Saved(place));
            }
            placed.values().forEach(place -> needed.add(place.file()));
            for (IndexFile each : list()) {
                each.mayBeNamed = needed.contains(each.number);
                if (!each.mayBeNamed && each.unloaded.get() == 0) {
                    disk.delete(IndexedBlock.fileName(each.number));
                    files.remove(each.number);
                }
            }
        }

        @Override
        public void close() throws IOException {
            if (file != null) {
                file.close();
                if (!mayBeNamed) {
                    disk.delete(IndexedBlock.fileName(number));
                }
            }
        }
    }
}
