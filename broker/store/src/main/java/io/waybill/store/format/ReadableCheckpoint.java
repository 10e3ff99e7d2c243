package io.waybill.store.format;

import com.carrotsearch.hppc.IntArrayList;
import io.waybill.core.state.Snapshot;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The intact frames of a checkpoint, which need not be all of them. */
public final class ReadableCheckpoint {

    /** Four times what a frame of entries takes. A larger frame is not looked for directly behind damage. */
    private static final int MAX_SOUGHT_BYTES = 1 << 20;

    private final FileImage image;
    private final CheckpointReader reader = new CheckpointReader(this::endTables, (a, b, c, d) -> {});
    private final IntArrayList entryFrames = new IntArrayList();
    private final IntArrayList brokenAt = new IntArrayList();
    private Snapshot.@Nullable Tables tables;
    private long @Nullable [] manifest;
    private boolean pastBacklogs;
    private boolean mayLackBacklogs;
    private boolean mayLackTables;
    private boolean mayLackEntries;

    public ReadableCheckpoint(FileImage image) {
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

    /** Where frames are broken or missing. */
    public int[] brokenAt() {
        return brokenAt.toArray();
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

    public void forEachEntry(CheckpointReader.EntryVisitor visitor) {
        CheckpointReader entries = new CheckpointReader(unused -> {}, visitor);
        for (int offset : entryFrames.toArray()) {
            BinaryReader frame = frameAt(offset);
            entries.read(frame.type(), frame);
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
            if (type == CheckpointWriter.ENTRIES) {
                entryFrames.add(offset);
            }
        } catch (IllegalArgumentException e) {
            noteBreak(offset);
        }
        return Frames.size(frame);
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
                && frame.type() <= CheckpointWriter.TRANSFER;
    }
}
