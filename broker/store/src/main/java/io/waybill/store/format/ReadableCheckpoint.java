package io.waybill.store.format;

import com.carrotsearch.hppc.IntArrayList;
import io.waybill.core.state.Snapshot;
import io.waybill.store.disk.Disk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The intact frames of a checkpoint, which need not be all of them. */
public final class ReadableCheckpoint {

    /** Four times what a frame of entries takes. A larger frame is not looked for directly behind damage. */
    private static final int MAX_SOUGHT_BYTES = 1 << 20;

    private final FileImage image;
    private final CheckpointReader reader = new CheckpointReader(this::endTables, (a, b, c, d) -> {}, this::addBlock);
    private final Disk disk;
    private final List<IndexedBlock> blocks = new ArrayList<>();
    private final List<IndexedBlock> lostBlocks = new ArrayList<>();
    private final IntArrayList entryFrames = new IntArrayList();
    private final IntArrayList brokenAt = new IntArrayList();
    private Snapshot.@Nullable Tables tables;
    private long @Nullable [] manifest;
    private boolean pastBacklogs;
    private boolean mayLackBacklogs;
    private boolean mayLackTables;
    private boolean mayLackEntries;

    public ReadableCheckpoint(FileImage image, Disk disk) {
        this.disk = disk;
        this.image = image;
        int at = FileHeader.BYTES;
        for (FileImage.Run run : image.runs(CheckpointWriter.SALT, ReadableCheckpoint::isPlausible)) {
            if (run.start() > at && manifest == null) {
                noteBreak(at);
            }
            for (at = run.start(); at < run.end() && manifest == null; ) {
                at += read(at);
            }
        }
        if (manifest == null) {
            noteBreak(at);
        }
    }

    /** What two damaged copies have between them. */
    public static ReadableCheckpoint ofBoth(FileImage first, FileImage second, Disk disk) {
        return new ReadableCheckpoint(
                first.mendedFrom(second, CheckpointWriter.SALT, ReadableCheckpoint::isPlausible), disk);
    }

    /** Where frames are broken or missing. */
    public int[] brokenAt() {
        return brokenAt.toArray();
    }

    /** Those of which no copy can be read. */
    public List<IndexedBlock> lostBlocks() {
        return lostBlocks;
    }

    public boolean isWhole() {
        return brokenAt.isEmpty() && lostBlocks.isEmpty();
    }

    /** The index files that it needs. */
    public long[] indexFiles() {
        return Stream.concat(blocks.stream(), lostBlocks.stream())
                .mapToLong(IndexedBlock::file)
                .distinct()
                .toArray();
    }

    /** Null without the frame that says which record the checkpoint stands for. */
    public Snapshot.@Nullable Tables tables() {
        return tables;
    }

    /** These are of use even without {@link #tables}, for their names. */
    public List<Snapshot.BacklogImage> backlogs() {
        return reader.backlogs();
    }

    public long @Nullable [] manifest() {
        return manifest;
    }

    public boolean mayLackBacklogs() {
        return mayLackBacklogs;
    }

    public boolean mayLackTables() {
        return mayLackTables;
    }

    public boolean mayLackEntries() {
        return mayLackEntries;
    }

    /** In no particular order. */
    public void forEachEntry(CheckpointReader.EntryVisitor visitor) throws IOException {
        for (int offset : entryFrames.toArray()) {
            reader.readEntries(frameAt(offset), visitor);
        }
        for (IndexedBlock block : blocks) {
            block.read(disk, (position, entry) -> visitor.visit(0, block.backlog(), position, entry));
        }
    }

    /** Returns the frame's size. */
    private int read(int offset) {
        BinaryReader frame = frameAt(offset);
        try {
            int type = frame.type();
            pastBacklogs |= type != CheckpointWriter.BACKLOG;
            if (type == CheckpointWriter.MANIFEST) {
                manifest = frame.numbers();
            } else {
                reader.read(type, frame);
            }
            if (type == CheckpointWriter.ENTRIES || type == CheckpointWriter.TIMED_ENTRIES) {
                entryFrames.add(offset);
            }
        } catch (IllegalArgumentException e) {
            noteBreak(offset);
        }
        return Frames.size(frame);
    }

    private void addBlock(IndexedBlock block) {
        try {
            block.read(disk, (position, entry) -> {});
            blocks.add(block);
        } catch (IOException e) {
            lostBlocks.add(block);
            mayLackEntries = true;
        }
    }

    private void endTables(Snapshot.Tables read) {
        tables = read;
    }

    private void noteBreak(int offset) {
        brokenAt.add(offset);
        mayLackBacklogs |= !pastBacklogs;
        mayLackTables |= tables == null;
        mayLackEntries |= tables != null;
    }

    private BinaryReader frameAt(int offset) {
        return Objects.requireNonNull(image.intactAt(offset, CheckpointWriter.SALT));
    }

    private static boolean isPlausible(BinaryReader frame) {
        return Frames.size(frame) <= MAX_SOUGHT_BYTES
                && frame.type() >= CheckpointWriter.BACKLOG
                && frame.type() <= CheckpointWriter.INDEXED_BLOCK;
    }
}
