package io.waybill.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CheckpointScheduleTest {
    private static final long SEGMENT_BYTES = 1 << 20;

    @Test
    void manyBacklogsMakeCheckpointsRarerUpToABound() {
        assertThat(segmentsUntilTheNext(1)).isEqualTo(3);
        assertThat(segmentsUntilTheNext(3_000)).isEqualTo(7);
        assertThat(segmentsUntilTheNext(1_000_000)).isEqualTo(16);
    }

    private static int segmentsUntilTheNext(int backlogs) {
        CheckpointSchedule schedule = new CheckpointSchedule(SEGMENT_BYTES);
        schedule.began(backlogs);
        return IntStream.range(0, 100)
                .filter(segments -> schedule.claim(0, 0, segments * SEGMENT_BYTES, false))
                .findFirst()
                .orElseThrow();
    }
}
