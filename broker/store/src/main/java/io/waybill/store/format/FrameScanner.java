package io.waybill.store.format;

import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads a file's frames from the first, for as long as they are intact. */
public final class FrameScanner {

    private static final int READ_BYTES = 256 << 10;
    private static final int SECTOR_BYTES = 4 << 10;
    private static final int MAX_UNCHECKED_BYTES = 4 << 20;

    private final DiskFile file;
    private final long fileBytes;
    private final int salt;
    private byte[] buffer = new byte[0];
    private long bufferOffset;
    private int filled;
    private int readAheadBytes = READ_BYTES;
    private boolean tolerant;
    private @Nullable String readFailure;
    private long offset = FileHeader.BYTES;
    private long nextOffset = FileHeader.BYTES;

    public FrameScanner(DiskFile file, int salt) throws IOException {
        this.file = file;
        this.fileBytes = file.size();
        this.salt = salt;
    }

    /** The next payload, good until the next call; null where the intact frames end. */
    public @Nullable BinaryReader next() throws IOException {
        offset = nextOffset;
        BinaryReader payload = intactAt(offset, Integer.MAX_VALUE - READ_BYTES);
        if (payload != null) {
            nextOffset += Frames.size(payload);
        }
        return payload;
    }

    /** Where the frame just returned starts, or where the intact frames end. */
    public long offset() {
        return offset;
    }

    /** From here on, what the disk cannot read counts as zeros, and so as damage. */
    public void tolerateUnreadable() {
        tolerant = true;
    }

    /** Why the disk would not give a sector, or null if it has given all. */
    public @Nullable String readFailure() {
        return readFailure;
    }

    /**
     * Searches past the frame that was just refused for the next intact one of a segment, which {@link #next} then gives.
     *
     * @return its {@link SegmentFormat#place}, which is between these two, or 0 if there is none
     */
    public long skipDamage(long firstPlace, long lastPlace) throws IOException {
        for (long at = offset + 1; load(at, Frames.HEADER_BYTES + 1); at++) {
            int index = (int) (at - bufferOffset);
            int length = Frames.getInt(buffer, index);
            // Most places are ruled out by their first few bytes, without a checksum.
            if (length > 0
                    && length <= fileBytes - at
                    && load(at, Frames.HEADER_BYTES + Math.min(length, SegmentFormat.MARK_BYTES))) {
                long place = SegmentFormat.placeIfAny(new BinaryReader(
                        buffer,
                        (int) (at - bufferOffset) + Frames.HEADER_BYTES,
                        Math.min(length, SegmentFormat.MARK_BYTES)));
                if (place >= firstPlace && place <= lastPlace && intactAt(at, length) != null) {
                    nextOffset = at;
                    return place;
                }
            }
        }
        return 0;
    }

    public boolean isAtEndOfFile() {
        return offset == fileBytes;
    }

    /** Whether any mark follows the intact frames, which would prove that what broke had been synced. */
    public boolean findsMarkBeyond() throws IOException {
        for (long at = offset + 1; load(at, Frames.HEADER_BYTES + SegmentFormat.MARK_BYTES); at++) {
            // The last byte of a mark's length rules out nearly every place cheaply.
            if (buffer[(int) (at - bufferOffset) + Integer.BYTES - 1] == SegmentFormat.MARK_BYTES) {
                BinaryReader payload = intactAt(at, SegmentFormat.MARK_BYTES);
                if (payload != null && !SegmentFormat.isRecord(payload)) {
                    return true;
                }
            }
        }
        return false;
    }

    private @Nullable BinaryReader intactAt(long at, int maxLength) throws IOException {
        if (!load(at, Frames.HEADER_BYTES)) {
            return null;
        }
        int length = Frames.getInt(buffer, (int) (at - bufferOffset));
        // A damaged length must not have its whole extent loaded into the heap.
        if (length <= 0
                || length > maxLength
                || (length > MAX_UNCHECKED_BYTES && !checksumHolds(at, length))
                || !load(at, Frames.HEADER_BYTES + length)) {
            return null;
        }
        BinaryReader payload = Frames.at(buffer, (int) (at - bufferOffset), filled);
        return payload != null && Frames.isIntact(payload, salt) ? payload : null;
    }

    private boolean checksumHolds(long at, int length) throws IOException {
        int stated = Frames.getInt(buffer, (int) (at - bufferOffset) + Integer.BYTES);
        CRC32C crc = new CRC32C();
        for (long done = 0; done < length; done += READ_BYTES) {
            int piece = (int) Math.min(READ_BYTES, length - done);
            long from = at + Frames.HEADER_BYTES + done;
            if (!load(from, piece)) {
                return false;
            }
            crc.update(buffer, (int) (from - bufferOffset), piece);
        }
        return ((int) crc.getValue() ^ salt) == stated;
    }

    private boolean load(long at, int length) throws IOException {
        if (at >= bufferOffset && at + length <= bufferOffset + filled) {
            return true;
        }
        if (at + length > fileBytes) {
            return false;
        }
        int wanted = (int) Math.min(Math.max(length, readAheadBytes), fileBytes - at);
        if (buffer.length < wanted) {
            buffer = new byte[wanted];
        }
        bufferOffset = at;
        try {
            filled = file.read(at, buffer, 0, wanted);
        } catch (IOException somewhere) {
            if (tolerant) {
                readFailure = somewhere.getMessage();
                readSectors(file, at, buffer, wanted);
                filled = wanted;
            } else {
                // The bad sector may lie beyond all that is needed, as in a checkpoint's second copy.
                readAheadBytes = 0;
                filled = 0;
                filled = file.read(at, buffer, 0, length);
            }
        }
        return filled >= length;
    }

    /** Reads a sector at a time, with zeros for those that the disk will not give. */
    public static void readSectors(DiskFile file, long position, byte[] into, int length) {
        for (int done = 0; done < length; ) {
            int part = (int) Math.min(SECTOR_BYTES - (position + done) % SECTOR_BYTES, length - done);
            try {
                file.read(position + done, into, done, part);
            } catch (IOException e) {
                Arrays.fill(into, done, done + part, (byte) 0);
            }
            done += part;
        }
    }
}
