package io.waybill.simulation.seed;

import io.waybill.core.record.LogRecord;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.Frames;
import io.waybill.store.format.SegmentFormat;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;

/** How often each event happened, and a checksum of the records that were logged. */
public final class Coverage {

    private final Map<CoverageEvent, Long> counts = new EnumMap<>(CoverageEvent.class);
    private final BinaryWriter bytes = new BinaryWriter();
    private final CRC32 records = new CRC32();

    public void count(CoverageEvent event) {
        counts.merge(event, 1L, Long::sum);
    }

    /** A change to the engine that is meant to change no decision leaves the checksum of all its records as it was. */
    public void logged(LogRecord record) {
        bytes.cutTo(0);
        SegmentFormat.write(bytes, record, 0);
        // Without the frame's header, whose own checksum would cancel this one.
        records.update(bytes.toBytes(Frames.HEADER_BYTES, bytes.size()));
    }

    public long recordsChecksum() {
        return records.getValue();
    }

    public void add(Coverage other) {
        other.counts.forEach((event, count) -> counts.merge(event, count, Long::sum));
    }

    public List<CoverageEvent> neverReached() {
        return Arrays.stream(CoverageEvent.values())
                .filter(event -> !counts.containsKey(event))
                .toList();
    }

    @Override
    public String toString() {
        return counts.toString();
    }
}
