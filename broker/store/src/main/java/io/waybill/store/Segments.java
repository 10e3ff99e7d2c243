package io.waybill.store;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The segments that exist, in order. The writer adds at the end while others look and remove. */
final class Segments {

    private final ConcurrentSkipListMap<Long, Segment> byFirst = new ConcurrentSkipListMap<>();

    /** Takes the place of any segment with the same first sequence. */
    void put(Segment segment) {
        byFirst.put(segment.first, segment);
    }

    void remove(Segment segment) {
        byFirst.remove(segment.first, segment);
    }

    @Nullable
    Segment holding(long sequence) {
        Map.Entry<Long, Segment> below = byFirst.floorEntry(sequence);
        return below != null && sequence < below.getValue().until ? below.getValue() : null;
    }

    /** The first segment from this sequence on that still has all of its records. */
    @Nullable
    Segment wholeFrom(long sequence) {
        Long below = byFirst.floorKey(sequence);
        for (Segment segment : byFirst.tailMap(below == null ? sequence : below).values()) {
            if (!segment.compacted && sequence < segment.until) {
                return segment;
            }
        }
        return null;
    }

    boolean contains(Segment segment) {
        return byFirst.get(segment.first) == segment;
    }

    List<Segment> list() {
        return List.copyOf(byFirst.values());
    }
}
