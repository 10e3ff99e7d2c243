package io.waybill.trace.history;

import com.carrotsearch.hppc.LongObjectHashMap;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one file's frames by offset, and each of its names only once. Damage throws {@link IllegalArgumentException}.
 */
final class HistoryFrameReader {

    private final DiskFile file;
    private final long first;
    private final long fileBytes;
    private final LongObjectHashMap<@Nullable Object> names = new LongObjectHashMap<>();

    HistoryFrameReader(DiskFile file, long first, long fileBytes) {
        this.file = file;
        this.first = first;
        this.fileBytes = fileBytes;
    }

    BinaryReader frameAt(long offset) throws IOException {
        byte[] header = new byte[Frames.HEADER_BYTES];
        int length =
                offset >= HistoryFormat.HEADER_BYTES && file.read(offset, header, 0, header.length) == header.length
                        ? ByteBuffer.wrap(header).getInt()
                        : 0;
        if (length > 0 && length <= fileBytes - offset - header.length) {
            byte[] bytes = new byte[header.length + length];
            BinaryReader frame = Frames.at(bytes, 0, file.read(offset, bytes, 0, bytes.length));
            if (frame != null && Frames.isIntact(frame, HistoryFormat.salt(first))) {
                return frame;
            }
        }
        throw new IllegalArgumentException("the frame at offset " + offset + " is cut or fails its checksum");
    }

    BinaryReader frameAt(long offset, int type) throws IOException {
        BinaryReader frame = frameAt(offset);
        if (frame.type() != type) {
            throw new IllegalArgumentException("the frame at offset " + offset + " is not of type " + type);
        }
        return frame;
    }

    @Nullable
    Object nameAt(long offset) throws IOException {
        Object name = names.get(offset);
        if (name == null) {
            name = NameFormat.read(frameAt(offset));
            names.put(offset, name);
        }
        return name;
    }
}
