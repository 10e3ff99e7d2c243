package io.waybill.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.state.FrozenBlock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What checkpoints write and a start reads of a deep backlog. */
class IndexFilesTest {

    private static final int BLOCKS = 3;
    private static final int MESSAGES = BLOCKS * FrozenBlock.POSITIONS;

    @TempDir
    Path folder;

    @Test
    void aCheckpointWritesOnlyTheBlocksThatChanged() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.sendTogether(MESSAGES);
            store.checkpoint();
            store.acknowledge(number -> number == 1);
            store.checkpoint();
            store.checkpoint();
        }

        assertThat(Files.size(folder.resolve("2.index")))
                .isLessThan(Files.size(folder.resolve("1.index")) / (BLOCKS - 1));
        assertThat(folder.resolve("3.index")).doesNotExist();
    }

    @Test
    void aStartReadsNoBlockUntilItIsNeededAndADrainFreesTheFile() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.sendTogether(MESSAGES);
            store.checkpoint();
        }
        Path index = folder.resolve("1.index");
        byte[] sound = Files.readAllBytes(index);
        Files.write(index, new byte[sound.length]);

        try (OneQueueStore store = new OneQueueStore(folder)) {
            assertThat(store.state().totals().entries()).isEqualTo(MESSAGES);
            Files.write(index, sound);
            assertThat(store.labels())
                    .isEqualTo(IntStream.range(0, MESSAGES)
                            .mapToObj(OneQueueStore::label)
                            .toList());

            store.acknowledge(number -> true);
            store.checkpoint();
            assertThat(index).doesNotExist();
        }
    }

    @Test
    void theTimeOfARetrySurvivesBothFormatsAndTheMigration() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.files().keepFirstFormatWhile(() -> true);
            store.send(10);
            long message = store.state().backlogs().get(1).entries().message(7);
            store.write(new Change.AttemptEnded(EntryRefs.of(1, 7, message), Attempts.NONE, false, 12_345));
            store.checkpoint();
            assertThat(folder).isDirectoryNotContaining("glob:**.index");
        }
        for (int start = 0; start < 2; start++) {
            try (OneQueueStore store = new OneQueueStore(folder)) {
                assertThat(store.state().backlogs().get(1).entries().notBeforeMs(7))
                        .isEqualTo(12_345);
                store.idle();
                assertThat(folder).isDirectoryContaining("glob:**.index");
            }
        }
    }
}
