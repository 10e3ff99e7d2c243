package io.waybill.store;

import static io.waybill.store.OneQueueStore.label;
import static io.waybill.store.OneQueueStore.segments;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.store.format.FileHeader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeBodiesTest {

    @TempDir
    Path folder;

    @Test
    void aBodyThatWasWrittenAheadIsWrittenOnceAndReadsLikeAnyOther() throws IOException {
        List<String> labels =
                IntStream.range(0, 4).mapToObj(OneQueueStore::label).toList();
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.send(1);
            store.sendLarge();
            store.sendLarge();
            store.send(1);

            assertThat(store.labels()).isEqualTo(labels);
            assertThat(folder).isDirectoryNotContaining("glob:**.tmp");
        }
        try (OneQueueStore store = new OneQueueStore(folder)) {
            assertThat(store.labels()).isEqualTo(labels);
        }
    }

    @Test
    void aCrashBeforeItsRecordIsWholeLeavesATornTail() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.send(1);
            store.sendLarge();
        }
        Path last = segments(folder).get(1);
        byte[] bytes = Files.readAllBytes(last);
        int body = new String(bytes, StandardCharsets.ISO_8859_1).indexOf(label(1));
        Arrays.fill(bytes, FileHeader.BYTES, body, (byte) 0);
        Files.write(last, Arrays.copyOf(bytes, body + 3 * OneQueueStore.SEGMENT_BYTES));

        try (OneQueueStore store = new OneQueueStore(folder)) {
            assertThat(store.labels()).containsExactly(label(0));
        }
    }
}
