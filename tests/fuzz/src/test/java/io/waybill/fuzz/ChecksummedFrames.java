package io.waybill.fuzz;

import io.waybill.store.format.Frames;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Gets an input past the checksums of the store's and the trace's files. Each of its {@link InputSplitter} becomes an intact
 * frame, except the last, which is appended as it is and so plays the torn or damaged tail.
 */
final class ChecksummedFrames {
    private ChecksummedFrames() {}

    static byte[] add(byte[] header, byte[] input, int salt) {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.writeBytes(header);
        List<byte[]> pieces = InputSplitter.split(input);
        for (byte[] payload : pieces.subList(0, pieces.size() - 1)) {
            CRC32C checksum = new CRC32C();
            checksum.update(payload);
            file.writeBytes(ByteBuffer.allocate(Frames.HEADER_BYTES)
                    .putInt(payload.length)
                    .putInt((int) checksum.getValue() ^ salt)
                    .array());
            file.writeBytes(payload);
        }
        file.writeBytes(pieces.get(pieces.size() - 1));
        return file.toByteArray();
    }

    /** The input that stands for a real file. */
    static byte[] strip(byte[] file, int headerBytes) {
        List<byte[]> pieces = new ArrayList<>();
        ByteBuffer bytes = ByteBuffer.wrap(file);
        for (int at = headerBytes; at < file.length && bytes.getInt(at) > 0; ) {
            int end = at + Frames.HEADER_BYTES + bytes.getInt(at);
            pieces.add(Arrays.copyOfRange(file, at + Frames.HEADER_BYTES, end));
            at = end;
        }
        pieces.add(new byte[0]);
        return InputSplitter.join(pieces);
    }
}
