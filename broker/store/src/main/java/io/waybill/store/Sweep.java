package io.waybill.store;

import io.waybill.core.state.Snapshot;
import java.util.ArrayList;
import java.util.List;

/** Sorts the segments before a checkpoint into those that stay whole, and those of which only the live records matter. */
final class Sweep {

    final LiveRecords live;

    /** The segments that no restart will replay again, in order. */
    final List<Segment> absorbed = new ArrayList<>();

    /** Whether others would be among them, had they not been asked for whole. */
    boolean keptSome;

    private final long keepFrom;

    /** Segments with records from {@code keepFrom} on stay whole. */
    Sweep(Segments segments, Snapshot snapshot, long keepFrom) {
        this.live = new LiveRecords(segments, snapshot);
        this.keepFrom = keepFrom;
    }

    /** It is asked of each segment that ends before the checkpoint, in order. */
    boolean needs(Segment segment) {
        boolean kept = segment.until > keepFrom;
        keptSome |= kept;
        if (!kept) {
            absorbed.add(segment);
        }
        return kept || live.bytesIn(segment) > 0;
    }
}
