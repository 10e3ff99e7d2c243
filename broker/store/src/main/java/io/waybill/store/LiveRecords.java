package io.waybill.store;

import io.waybill.core.state.Entry;
import io.waybill.core.state.Snapshot;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The records that one checkpoint names, as a sparse bitmap, and about how many bytes they take in each segment. */
final class LiveRecords {

    private static final int NOTE_BYTES = 512;

    private static final class Usage {
        long bytes;
        long records;
    }

    private final Segments segments;
    private final SequenceBitmap sequences = new SequenceBitmap();
    private final Map<Segment, Usage> usage = new HashMap<>();
    private @Nullable Segment recent;
    private Usage recentUsage = new Usage();

    LiveRecords(Segments segments, Snapshot snapshot) {
        this.segments = segments;
        snapshot.sections().forEach(section -> section.forEach((position, entry) -> add(entry)));
    }

    private void add(Entry entry) {
        if (entry.has(Entry.ON_DISK)) {
            add(entry.message(), entry.size());
        }
        if (entry.note() != 0) {
            add(entry.note(), NOTE_BYTES);
        }
    }

    boolean contains(long sequence) {
        return sequences.contains(sequence);
    }

    long bytesIn(Segment segment) {
        Usage used = usage.get(segment);
        return used == null ? 0 : used.bytes;
    }

    long countIn(Segment segment) {
        Usage used = usage.get(segment);
        return used == null ? 0 : used.records;
    }

    private void add(long sequence, int size) {
        if (contains(sequence)) {
            return;
        }
        sequences.add(sequence);
        if (recent == null || sequence < recent.first || sequence >= recent.until) {
            recent = segments.holding(sequence);
            if (recent == null) {
                throw new IllegalStateException("no segment holds record " + sequence);
            }
            recentUsage = usage.computeIfAbsent(recent, unused -> new Usage());
        }
        recentUsage.bytes += size;
        recentUsage.records++;
    }
}
