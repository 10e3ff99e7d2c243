package io.waybill.store.format;

import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads a file's frames from the first, for as long as they are intact. */
public final class FrameScanner {

    private static final int READ_BYTES = 256 << 10;

    private final DiskFile file;
    private final long fileBytes;
    private final int salt;
    private byte[] buffer = new byte[0];
    private long bufferOffset;
    private int filled;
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
        if (length <= 0 || length > maxLength || !load(at, Frames.HEADER_BYTES + length)) {
            return null;
        }
        BinaryReader payload = Frames.at(buffer, (int) (at - bufferOffset), filled);
        return payload != null && Frames.isIntact(payload, salt) ? payload : null;
    }

    private boolean load(long at, int length) throws IOException {
        if (at >= bufferOffset && at + length <= bufferOffset + filled) {
            return true;
        }
        if (at + length > fileBytes) {
            return false;
        }
        int wanted = (int) Math.min(Math.max(length, READ_BYTES), fileBytes - at);
        if (buffer.length < wanted) {
            buffer = new byte[wanted];
        }
        bufferOffset = at;
        filled = file.read(at, buffer, 0, wanted);
        return filled >= length;
    }
}
