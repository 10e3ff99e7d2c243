package io.waybill.store.format;

import io.waybill.core.state.FrozenBlock;
import io.waybill.core.state.Snapshot;
import io.waybill.core.state.UnloadedEntries;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where an index file has one block of a backlog's entries, as a frame that is never changed.
 *
 * @param bytes the size of the entries' messages
 */
public record IndexedBlock(
        int backlog,
        long firstPosition,
        long file,
        long offset,
        int length,
        long bytes,
        UnloadedEntries.Summary summary) {

    private static final String SUFFIX = ".index";
    private static final Pattern NAME = Pattern.compile("[1-9]\\d{0,17}\\.index");

    public static String fileName(long file) {
        return file + SUFFIX;
    }

    /** 0 if it is no index file. */
    public static long fileNumber(String name) {
        return NAME.matcher(name).matches() ? Long.parseLong(name.replace(SUFFIX, "")) : 0;
    }

    /** No other file's frames pass for its own. */
    public static int salt(long file) {
        return (int) file;
    }

    /**
     * Reads its entries from the file's first copy, or else from the second.
     *
     * @return whether the first was intact
     */
    public boolean read(Disk disk, Snapshot.EntryVisitor visitor) throws IOException {
        try (DiskFile whole = disk.open(fileName(file))) {
            BinaryReader first = frameIn(whole);
            BinaryReader frame = first != null ? first : frameIn(new MirroredFile(whole));
            BinaryReader.require(frame != null, "both copies of a block of entries are damaged");
            int[] left = {summary.count()};
            EntryFormat.read(Objects.requireNonNull(frame), (transaction, of, position, entry) -> {
                BinaryReader.require(
                        of == backlog && position >= firstPosition && position < firstPosition + FrozenBlock.POSITIONS,
                        "an entry is not of its block");
                left[0]--;
                visitor.visit(position, entry);
            });
            BinaryReader.require(left[0] == 0, "a block has other entries than the checkpoint says");
            return first != null;
        } catch (IllegalArgumentException e) {
            throw new DamagedStoreException(disk.describe(fileName(file)), offset, String.valueOf(e.getMessage()));
        }
    }

    private @Nullable BinaryReader frameIn(DiskFile copy) {
        byte[] read = new byte[length];
        try {
            BinaryReader frame = Frames.at(read, 0, copy.read(offset, read, 0, length));
            return frame != null && Frames.isIntact(frame, salt(file)) ? frame : null;
        } catch (IOException unreadable) {
            return null;
        }
    }

    void write(BinaryWriter out) {
        out.number(backlog);
        out.number(firstPosition);
        out.number(file);
        out.number(offset);
        out.number(length);
        out.number(bytes);
        out.number(summary.count());
        out.number(summary.earliestExpiryMs());
        out.number(summary.lowestRecord());
        out.number(summary.highestRecord());
    }

    static IndexedBlock read(BinaryReader in) {
        var block = new IndexedBlock(
                in.integer(),
                CheckpointReader.counter(in.number()),
                CheckpointReader.counter(in.number()),
                CheckpointReader.counter(in.number()),
                in.integer(),
                in.number(),
                new UnloadedEntries.Summary(in.integer(), true, in.number(), in.number(), in.number()));
        int count = block.summary.count();
        BinaryReader.require(
                count > 0
                        && count <= FrozenBlock.POSITIONS
                        && block.length > 0
                        && block.length <= EntryFormat.WRITE_BYTES,
                "a block's size makes no sense");
        return block;
    }
}
