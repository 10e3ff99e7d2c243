package io.waybill.store.format;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * After its header, every file is a run of frames: length, checksum, payload. The checksum is a CRC32C mixed with the
 * file's salt, so that neither what a reused file held before nor a message's body can pass for a frame.
 */
public final class Frames {

    public static final int HEADER_BYTES = 8;

    private Frames() {}

    /** The payload of the frame at this index, or null if no frame fits between there and {@code end}. Unchecked. */
    public static @Nullable BinaryReader at(byte[] bytes, int index, int end) {
        int length = end - index > HEADER_BYTES ? getInt(bytes, index) : 0;
        return length > 0 && length <= end - index - HEADER_BYTES
                ? new BinaryReader(bytes, index + HEADER_BYTES, length)
                : null;
    }

    public static boolean isIntact(BinaryReader payload, int salt) {
        return getInt(payload.bytes, payload.start - Integer.BYTES)
                == checksum(payload.bytes, payload.start, payload.end - payload.start, salt);
    }

    /** With its header. */
    public static int size(BinaryReader payload) {
        return HEADER_BYTES + payload.end - payload.start;
    }

    static int checksum(byte[] bytes, int offset, int length, int salt) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, offset, length);
        return (int) crc.getValue() ^ salt;
    }

    static int getInt(byte[] bytes, int index) {
        return ByteBuffer.wrap(bytes).getInt(index);
    }

    static void putInt(byte[] bytes, int index, int value) {
        ByteBuffer.wrap(bytes).putInt(index, value);
    }
}
