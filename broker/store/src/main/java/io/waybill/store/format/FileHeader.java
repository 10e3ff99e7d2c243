package io.waybill.store.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The start of every file.
 *
 * @param coversUntil in a compacted segment, the sequence where the segments that it replaces end; otherwise 0
 */
public record FileHeader(Kind kind, int version, int salt, long coversUntil) {

    public static final int BYTES = 28;

    public static final int FIRST_VERSION = 1;

    /** It changed only checkpoints, so segments still have the first. */
    public static final int NEWEST_VERSION = 2;

    static final int SALT_OFFSET = 12;

    private static final int MAGIC_BYTES = 8;
    private static final int CHECKED_BYTES = BYTES - Integer.BYTES;

    public enum Kind {
        SEGMENT("WAYBLSEG"),
        CHECKPOINT("WAYBLCKP"),
        INDEX("WAYBLIDX"),
        /** Holds the checkpoint's place in a backup or a salvaged store until all else is there. */
        UNFINISHED("WAYBLUNF");

        private final String magic;

        Kind(String magic) {
            this.magic = magic;
        }

        private boolean starts(byte[] bytes) {
            return bytes.length >= BYTES
                    && Arrays.equals(bytes, 0, MAGIC_BYTES, magic.getBytes(US_ASCII), 0, MAGIC_BYTES);
        }
    }

    public FileHeader(Kind kind, int salt, long coversUntil) {
        this(kind, FIRST_VERSION, salt, coversUntil);
    }

    public void writeTo(DiskFile file) throws IOException {
        byte[] bytes = new byte[BYTES];
        ByteBuffer.wrap(bytes)
                .put(kind.magic.getBytes(US_ASCII))
                .putInt(version)
                .putInt(salt)
                .putLong(coversUntil)
                .putInt(Frames.checksum(bytes, 0, CHECKED_BYTES, 0));
        file.write(0, bytes, 0, BYTES);
    }

    public static FileHeader read(DiskFile file, Kind kind, String fileName) throws IOException {
        byte[] bytes = new byte[BYTES];
        return read(Arrays.copyOf(bytes, file.read(0, bytes, 0, BYTES)), kind, fileName);
    }

    static FileHeader read(byte[] bytes, Kind kind, String fileName) throws IOException {
        if (Kind.UNFINISHED.starts(bytes)) {
            throw new IOException(fileName
                    + " belongs to a backup or a salvage that did not finish; delete the folder and make it again");
        }
        if (!kind.starts(bytes)) {
            throw new DamagedStoreException(fileName, 0, "it does not start as this kind of file does");
        }
        if (Frames.getInt(bytes, CHECKED_BYTES) != Frames.checksum(bytes, 0, CHECKED_BYTES, 0)) {
            throw new DamagedStoreException(fileName, 0, "its header fails its checksum");
        }
        ByteBuffer fields = ByteBuffer.wrap(bytes).position(MAGIC_BYTES);
        int version = fields.getInt();
        if (version < FIRST_VERSION || version > NEWEST_VERSION) {
            throw new IOException(fileName + " has format version " + version + " and this release reads up to version "
                    + NEWEST_VERSION + "; use the release that wrote it, or a later one");
        }
        return new FileHeader(kind, version, fields.getInt(), fields.getLong());
    }
}
