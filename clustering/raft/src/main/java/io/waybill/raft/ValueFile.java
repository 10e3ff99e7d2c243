package io.waybill.raft;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.Frames;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A file of one value, replaced in one step: magic, then one frame with the format version and the value. */
final class ValueFile {
    private static final byte[] MAGIC = "WAYBLNOD".getBytes(US_ASCII);

    private static final int MAX_BYTES = 64 << 10;

    private ValueFile() {}

    static void write(Disk disk, String name, Consumer<BinaryWriter> value) throws IOException {
        write(disk, name, FileHeader.FIRST_VERSION, value);
    }

    /** A release that does not know the version refuses the file. */
    static void write(Disk disk, String name, int version, Consumer<BinaryWriter> value) throws IOException {
        BinaryWriter out = new BinaryWriter();
        int frame = out.beginFrame(version);
        value.accept(out);
        out.endFrame(frame, 0);
        String unfinished = name + ".tmp";
        try (DiskFile file = disk.create(unfinished)) {
            file.write(0, MAGIC, 0, MAGIC.length);
            out.writeTo(file, MAGIC.length);
            file.sync();
        }
        disk.rename(unfinished, name);
        disk.syncFolder();
    }

    /** Null if there is no such file. */
    static <T> @Nullable T read(Disk disk, String name, Function<BinaryReader, T> value) throws IOException {
        if (!disk.list().contains(name)) {
            return null;
        }
        byte[] bytes = new byte[MAX_BYTES];
        int length;
        try (DiskFile file = disk.open(name)) {
            length = file.read(0, bytes, 0, bytes.length);
        }
        BinaryReader frame = Frames.at(bytes, MAGIC.length, length);
        if (frame == null
                || !Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length)
                || !Frames.isIntact(frame, 0)) {
            throw new IOException(disk.describe(name) + " is damaged. " + NodeFolder.START_AFRESH);
        }
        if (frame.type() < FileHeader.FIRST_VERSION || frame.type() > FileHeader.NEWEST_VERSION) {
            throw new IOException(disk.describe(name) + " has format version " + frame.type()
                    + "; use the release that wrote it, or a later one");
        }
        return value.apply(frame);
    }
}
