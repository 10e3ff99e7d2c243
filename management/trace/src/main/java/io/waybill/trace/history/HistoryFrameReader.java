package io.waybill.trace.history;

import com.carrotsearch.hppc.LongObjectHashMap;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryReader;
import java.io.IOException;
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
        return HistoryFormat.frameAt(file, first, offset, fileBytes);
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
