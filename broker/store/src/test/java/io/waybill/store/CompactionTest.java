package io.waybill.store;

import static io.waybill.store.OneQueueStore.SEGMENT_BYTES;
import static io.waybill.store.OneQueueStore.label;
import static io.waybill.store.OneQueueStore.segments;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.record.Change;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactionTest {

    /** Some twenty segments of them. */
    private static final int MESSAGES = 140;

    @TempDir
    Path folder;

    @Test
    void oneOldMessagePinsNeitherItsSegmentNorThoseAfterIt() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.send(MESSAGES);
            store.acknowledge(number -> number != 2);
            store.idle();

            assertThat(segments(folder)).hasSize(2);
            assertThat(Files.size(segments(folder).get(0))).isLessThan(SEGMENT_BYTES / 4);
            assertThat(store.labels()).containsExactly(label(2));
        }
    }

    @Test
    void stragglersFromManySegmentsAreMergedAndSurviveARestart() throws IOException {
        List<String> stragglers =
                IntStream.range(0, MESSAGES / 10).mapToObj(i -> label(10L * i)).toList();
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.send(MESSAGES);
            store.acknowledge(number -> number % 10 != 0);
            store.idle();

            assertThat(segments(folder)).hasSizeLessThan(stragglers.size() / 2);
            assertThat(store.labels()).isEqualTo(stragglers);
        }
        try (OneQueueStore store = new OneQueueStore(folder)) {
            assertThat(store.labels()).isEqualTo(stragglers);
        }
    }

    @Test
    void whatWasDrainedJustBeforeARestartIsFreedAfterIt() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.send(MESSAGES);
            store.checkpoint();
            store.acknowledge(number -> true);
        }
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.idle();

            assertThat(segments(folder)).hasSize(1);
        }
    }

    @Test
    void aLargeTransactionIsKeptWhileItIsOpenAndFreedWhenItRollsBack() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            long transaction = store.stage(MESSAGES);
            store.idle();
            assertThat(segments(folder)).hasSizeGreaterThan(15);

            store.write(new Change.RolledBack(transaction));
            store.idle();

            assertThat(segments(folder)).hasSize(1);
        }
    }
}
