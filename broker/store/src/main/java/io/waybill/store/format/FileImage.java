package io.waybill.store.format;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A whole file in memory, in which frames can be found beyond damage. What the disk cannot read counts as zeros. */
public final class FileImage {

    private static final int SECTOR_BYTES = 4 << 10;
    private static final int MAX_BYTES = Integer.MAX_VALUE - SECTOR_BYTES;

    /** Intact frames, back to back. */
    public record Run(int start, int end) {}

    private final byte[] bytes;
    private final ByteBuffer numbers;
    private int unreadableAt = -1;

    private FileImage(byte[] bytes) {
        this.bytes = bytes;
        this.numbers = ByteBuffer.wrap(bytes);
    }

    public static FileImage read(Disk disk, String name) throws IOException {
        try (DiskFile file = disk.open(name)) {
            if (file.size() > MAX_BYTES) {
                throw new IOException(disk.describe(name) + " is too large to examine");
            }
            FileImage image = new FileImage(new byte[(int) file.size()]);
            try {
                file.read(0, image.bytes, 0, image.size());
            } catch (IOException somewhere) {
                image.readSectors(file);
            }
            return image;
        }
    }

    /** The two copies, if it is a file of a format that has its contents twice; otherwise itself alone. */
    public List<FileImage> copies(FileHeader.Kind kind) {
        int half = bytes.length / 2;
        var second = new FileImage(Arrays.copyOfRange(bytes, half, bytes.length));
        return isMirrored(kind) || second.isMirrored(kind)
                ? List.of(second.isMirrored(kind) ? new FileImage(Arrays.copyOf(bytes, half)) : this, second)
                : List.of(this);
    }

    /** This copy, with the frames that are intact in another of the same size put in their places. */
    FileImage mendedFrom(FileImage other, int salt, Predicate<BinaryReader> plausible) {
        byte[] mended = bytes.clone();
        if (other.size() == size()) {
            other.runs(salt, plausible)
                    .forEach(run -> System.arraycopy(other.bytes, run.start, mended, run.start, run.end - run.start));
        }
        return new FileImage(mended);
    }

    private boolean isMirrored(FileHeader.Kind kind) {
        try {
            return header(kind, "").version() > FileHeader.FIRST_VERSION;
        } catch (IOException unknown) {
            return false;
        }
    }

    public int size() {
        return bytes.length;
    }

    /** Returns how many bytes there were. */
    public int copy(int position, byte[] into, int length) {
        int count = Math.min(length, bytes.length - position);
        System.arraycopy(bytes, position, into, 0, count);
        return count;
    }

    /** The first sector that the disk would not give, or -1. */
    public int unreadableAt() {
        return unreadableAt;
    }

    public FileHeader header(FileHeader.Kind kind, String fileName) throws IOException {
        return FileHeader.read(bytes, kind, fileName);
    }

    public @Nullable BinaryReader intactAt(int offset, int salt) {
        BinaryReader frame = Frames.at(bytes, offset, bytes.length);
        return frame != null && Frames.isIntact(frame, salt) ? frame : null;
    }

    /** Every intact frame. After damage each byte is tried, and {@code plausible} spares most of them a checksum. */
    public List<Run> runs(int salt, Predicate<BinaryReader> plausible) {
        List<Run> runs = new ArrayList<>();
        for (int at = FileHeader.BYTES; at < bytes.length; at++) {
            if (at == FileHeader.BYTES || plausibleAt(at, plausible) != null) {
                int end = endOfRun(at, salt);
                if (end > at) {
                    runs.add(new Run(at, end));
                    at = end;
                }
            }
        }
        return runs;
    }

    /**
     * The salt of a file whose header is damaged. Any two neighbouring frames give it away. The last pair counts,
     * because an earlier one may be part of the body of a message whose own frame is broken.
     */
    public int guessSalt(Predicate<BinaryReader> plausible) {
        int salt = bytes.length < FileHeader.BYTES ? 0 : numbers.getInt(FileHeader.SALT_OFFSET);
        for (int at = FileHeader.BYTES; at < bytes.length; at++) {
            BinaryReader frame = plausibleAt(at, plausible);
            if (frame == null) {
                continue;
            }
            boolean paired = plausibleAt(frame.end, plausible) != null;
            if (paired && intactAt(frame.end, saltOf(frame)) != null) {
                salt = saltOf(frame);
                at = endOfRun(at, salt);
            } else if (at == FileHeader.BYTES && frame.end == bytes.length) {
                // A lone frame can be checked only against what is left of the header.
                return Integer.bitCount(salt ^ saltOf(frame)) <= 1 ? saltOf(frame) : salt;
            }
        }
        return salt;
    }

    /** The payloads that the frames between these offsets seem to have, each running on to the end. Unchecked. */
    public List<BinaryReader> remains(int start, int end) {
        List<BinaryReader> payloads = new ArrayList<>();
        for (int at = start; end - at > Frames.HEADER_BYTES; ) {
            payloads.add(new BinaryReader(bytes, at + Frames.HEADER_BYTES, end - at - Frames.HEADER_BYTES));
            BinaryReader frame = Frames.at(bytes, at, end);
            at = frame == null ? end : frame.end;
        }
        return payloads;
    }

    public int endOfRun(int start, int salt) {
        int end = start;
        for (BinaryReader frame = intactAt(end, salt); frame != null; frame = intactAt(end, salt)) {
            end = frame.end;
        }
        return end;
    }

    private int saltOf(BinaryReader frame) {
        return Frames.checksum(
                bytes, frame.start, frame.end - frame.start, numbers.getInt(frame.start - Integer.BYTES));
    }

    private @Nullable BinaryReader plausibleAt(int offset, Predicate<BinaryReader> plausible) {
        // Most of what is searched is the zeros of a segment's unused end.
        boolean mayStart = bytes.length - offset > Frames.HEADER_BYTES
                && (bytes[offset] | bytes[offset + 1] | bytes[offset + 2] | bytes[offset + 3]) != 0;
        BinaryReader frame = mayStart ? Frames.at(bytes, offset, bytes.length) : null;
        try {
            return frame != null && plausible.test(frame) ? frame : null;
        } catch (IllegalArgumentException nonsense) {
            return null;
        }
    }

    private void readSectors(DiskFile file) {
        for (int at = 0; at < bytes.length; at += SECTOR_BYTES) {
            int length = Math.min(SECTOR_BYTES, bytes.length - at);
            try {
                file.read(at, bytes, at, length);
            } catch (IOException e) {
                Arrays.fill(bytes, at, at + length, (byte) 0);
                unreadableAt = unreadableAt < 0 ? at : unreadableAt;
            }
        }
    }
}
