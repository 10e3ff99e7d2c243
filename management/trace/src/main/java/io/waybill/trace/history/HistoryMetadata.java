package io.waybill.trace.history;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.Frames;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the trace remembers beside its history files. Losing it is safe: history is then kept for longer, and searches
 * read more.
 *
 * @param agesMs by {@link #nameOf}, for how long the broker has run since each file's last fact
 * @param searchableFrom by property, the first record from which the history has it
 */
record HistoryMetadata(Map<String, Long> agesMs, Map<String, Long> searchableFrom) {

    private static final Logger LOG = LoggerFactory.getLogger(HistoryMetadata.class);

    private static final String FILE = "bookkeeping";
    private static final String UNFINISHED = FILE + ".new";
    private static final int FRAME_TYPE = 1;
    private static final int SALT = 1;
    private static final int MAX_BYTES = 16 << 20;

    /** A later file can have the name of one that was deleted, but not its time too. */
    static String nameOf(HistoryFile file) {
        return file.first() + "@" + file.latestMs();
    }

    /** Empty if the file is missing or damaged. */
    static HistoryMetadata read(Disk disk) throws IOException {
        if (disk.list().contains(FILE)) {
            try (DiskFile file = disk.open(FILE)) {
                byte[] bytes = new byte[(int) Math.min(file.size(), MAX_BYTES)];
                BinaryReader frame = Frames.at(bytes, 0, file.read(0, bytes, 0, bytes.length));
                if (frame != null && Frames.isIntact(frame, SALT) && frame.type() == FRAME_TYPE) {
                    return new HistoryMetadata(readTable(frame), readTable(frame));
                }
            } catch (IOException | IllegalArgumentException e) {
                LOG.debug("Cannot read {}", disk.describe(FILE), e);
            }
        }
        return new HistoryMetadata(Map.of(), Map.of());
    }

    /** A failure must not stop the history, which is also written on a disk that is nearly full. */
    void writeIfPossible(Disk disk) {
        BinaryWriter out = new BinaryWriter();
        int frame = out.beginFrame(FRAME_TYPE);
        for (Map<String, Long> table : List.of(agesMs, searchableFrom)) {
            out.number(table.size());
            table.forEach((name, value) -> {
                out.text(name);
                out.number(value);
            });
        }
        out.endFrame(frame, SALT);
        try {
            try (DiskFile file = disk.create(UNFINISHED)) {
                out.writeTo(file, 0);
                file.sync();
            }
            disk.rename(UNFINISHED, FILE);
        } catch (IOException e) {
            LOG.debug("Cannot write {}", disk.describe(FILE), e);
        }
    }

    private static Map<String, Long> readTable(BinaryReader in) {
        Map<String, Long> table = new HashMap<>();
        for (int left = in.count(); left > 0; left--) {
            table.put(in.text(), in.number());
        }
        return table;
    }
}
