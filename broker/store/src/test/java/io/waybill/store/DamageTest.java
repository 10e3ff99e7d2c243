package io.waybill.store;

import static io.waybill.store.OneQueueStore.label;
import static io.waybill.store.OneQueueStore.segments;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.waybill.core.record.LogRecord;
import io.waybill.core.state.FrozenBlock;
import io.waybill.store.format.DamagedStoreException;
import io.waybill.store.format.FileHeader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every test starts from a store that was stopped cleanly, with 20 messages before its checkpoint and 20 after. */
class DamageTest {

    private static final int MESSAGES = 40;
    private static final int LAST = MESSAGES - 1;
    /** From the start of a record's frame to its body, at most. */
    private static final int ENVELOPE_BYTES = 100;

    private static final int VERSION_OFFSET = 8;

    @TempDir
    Path folder;

    @BeforeEach
    void fill() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.send(MESSAGES / 2);
            store.checkpoint();
            store.send(MESSAGES / 2);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {25, LAST - 1, LAST})
    void aFlippedBitAfterTheCheckpointStopsTheStartWithItsFileAndOffset(int message) throws IOException {
        Path segment = segmentWith(message);
        int at = offsetOf(message);
        flip(segment, at);

        String error = refusedStart();

        assertThat(error).contains(segment + " at offset ");
        assertThat(Integer.parseInt(error.replaceAll(".* at offset (\\d+):.*", "$1")))
                .isBetween(at - ENVELOPE_BYTES, at);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3, MESSAGES / 2 - 1})
    void aFlippedBitAnywhereInAnEarlierRecordCostsOnlyItsMessage(int message) throws IOException {
        Map<Path, String> sound = contents();
        Path segment = segmentWith(message);
        int body = offsetOf(message);
        for (int at = body - ENVELOPE_BYTES / 3; at <= body; at++) {
            flip(segment, at);

            assertOnlyUnreadable(message);
            restore(sound);
        }
    }

    @Test
    void aFlippedBitAnywhereInTheCheckpointOrAnIndexFileCostsNothing() throws IOException {
        Map<Path, String> sound = contents();
        for (Path file : List.of(folder.resolve("checkpoint"), folder.resolve("1.index"))) {
            for (int at = 0; at < Files.size(file); at += 7) {
                flip(file, at);

                assertOnlyUnreadable();
                restore(sound);
            }
        }
    }

    @Test
    void theScrubReplacesAnIndexFileWithOneDamagedCopy() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.sendTogether(FrozenBlock.POSITIONS);
            store.checkpoint();
        }
        Path index = contents().keySet().stream()
                .filter(file -> file.toString().endsWith(".index"))
                .reduce((a, b) -> b)
                .orElseThrow();
        flip(index, (int) Files.size(index) - 1);

        try (OneQueueStore store = new OneQueueStore(folder)) {
            assertThat(store.labels()).doesNotContain(OneQueueStore.UNREADABLE);
            IntStream.range(0, 4).forEach(unused -> store.idle());
        }

        assertThat(index).doesNotExist();
    }

    @Test
    void aCheckpointWithBothCopiesDamagedStopsTheStart() throws IOException {
        Path checkpoint = folder.resolve("checkpoint");
        flip(checkpoint, FileHeader.BYTES + 10);
        flip(checkpoint, (int) Files.size(checkpoint) - 1);

        assertThat(refusedStart()).contains(checkpoint + " at offset ");
    }

    @Test
    void aDamagedHeaderOfAnEarlierSegmentCostsNothing() throws IOException {
        Map<Path, String> sound = contents();
        for (int at = 0; at < FileHeader.BYTES; at++) {
            flip(segmentWith(0), at);

            assertOnlyUnreadable();
            restore(sound);
        }
    }

    @Test
    void aFlippedBitAnywhereInTheLastSegmentsHeaderStopsTheStart() throws IOException {
        Path segment = segmentWith(LAST);
        for (int at = 0; at < FileHeader.BYTES; at++) {
            flip(segment, at);
            assertThat(refusedStart()).contains(segment + " at offset 0:");
            flip(segment, at);
        }
    }

    @Test
    void anyMissingSegmentStopsTheStartWithItsName() throws IOException {
        List<Path> segments = segments(folder);
        assertThat(segments).hasSizeGreaterThan(4);
        for (Path segment : segments) {
            byte[] bytes = Files.readAllBytes(segment);
            Files.delete(segment);
            assertThat(refusedStart()).contains(segment + " is missing");
            Files.write(segment, bytes);
        }
    }

    @Test
    void aSegmentThatIsCutShortAfterTheCheckpointStopsTheStart() throws IOException {
        Path segment = segmentWith(25);
        cut(segment, offsetOf(25));

        assertThat(refusedStart()).contains(segment + " at offset ");
    }

    @Test
    void aMissingCheckpointStopsTheStartOnceTheLogIsNoLongerWhole() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.acknowledge(number -> number > 0);
            store.idle();
        }
        Files.delete(folder.resolve("checkpoint"));

        assertThat(refusedStart()).contains(folder.resolve("checkpoint") + " is missing");
    }

    @Test
    void aFileFromANewerReleaseIsNotCalledDamaged() throws IOException {
        Path segment = segmentWith(LAST);
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(segment)).putInt(VERSION_OFFSET, 99);
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.array(), 0, FileHeader.BYTES - Integer.BYTES);
        Files.write(
                segment,
                bytes.putInt(FileHeader.BYTES - Integer.BYTES, (int) checksum.getValue())
                        .array());

        assertThatThrownBy(() -> new OneQueueStore(folder))
                .isExactlyInstanceOf(IOException.class)
                .hasMessageContaining(segment + " has format version 99");
    }

    @Test
    void aTornTailIsCutAndTheLogGoesOnFromThere() throws IOException {
        cut(segmentWith(LAST), offsetOf(LAST));

        try (OneQueueStore store = new OneQueueStore(folder)) {
            assertThat(store.labels()).hasSize(LAST).endsWith(label(LAST - 1));
            store.send(2);
        }
        try (OneQueueStore store = new OneQueueStore(folder)) {
            assertThat(store.labels()).hasSize(MESSAGES + 1).endsWith(label(LAST), label(LAST + 1));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 25, LAST})
    void theScrubFindsDamageUnaskedAndMakesItHarmlessToTheNextStart(int message) throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            long sequence = store.state().backlogs().get(1).entries().message(message);
            flip(segmentWith(message), offsetOf(message));

            store.idle();
            store.idle();

            assertThat(store.files().damagedRecords()).containsExactly(Map.entry(sequence, sequence + 1));
        }
        assertOnlyUnreadable(message);
    }

    @Test
    void aFewQuietSecondsOrAStopMakeAShortLogHarmlessToTheNextStart() throws IOException {
        for (boolean stops : List.of(false, true)) {
            try (OneQueueStore store = new OneQueueStore(folder)) {
                store.idle();
                store.sendTogether(1);
                if (stops) {
                    store.files().stopping();
                    assertThat(store.files().wantsCheckpoint(1, store.state().keptBytes()))
                            .isTrue();
                    store.checkpoint();
                } else {
                    store.idle();
                }
            }
            int last = stops ? LAST + 2 : LAST + 1;
            flip(segmentWith(last), offsetOf(last) + 1);

            try (OneQueueStore store = new OneQueueStore(folder)) {
                assertThat(store.labels()).endsWith(OneQueueStore.UNREADABLE);
            }
        }
    }

    @Test
    void aRecordThatIsReadableAgainIsNoticedWithinSeconds() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            Path segment = segmentWith(3);
            int at = offsetOf(3);
            flip(segment, at);
            store.idle();
            store.idle();
            assertThat(store.labels()).contains(OneQueueStore.UNREADABLE);

            flip(segment, at);
            store.idle();

            assertThat(store.labels()).doesNotContain(OneQueueStore.UNREADABLE);
        }
    }

    @Test
    void damageEndsWithItsMessage() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            flip(segmentWith(3), offsetOf(3));
            store.idle();
            assertThat(store.files().health().damagedSegments()).isOne();

            store.acknowledge(number -> number == 3);
            store.idle();

            assertThat(store.files().health().damagedSegments()).isZero();
            assertThat(store.labels()).hasSize(LAST).doesNotContain(OneQueueStore.UNREADABLE);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, LAST})
    void aDamagedRecordIsRepairedFromAPeer(int message) throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            Map<Long, LogRecord> peer = store.files()
                    .readNow(LongStream.rangeClosed(1, store.state().sequence()).toArray());
            store.files()
                    .repairFrom(sequences ->
                            LongStream.of(sequences).mapToObj(peer::get).toList());
            flip(segmentWith(message), offsetOf(message));

            store.idle();
            store.idle();

            assertThat(store.files().health().repairedRecords()).isOne();
            assertThat(store.files().damagedRecords()).isEmpty();
        }
        assertOnlyUnreadable();
    }

    private void assertOnlyUnreadable(Integer... messages) throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            assertThat(store.labels())
                    .isEqualTo(IntStream.range(0, MESSAGES)
                            .mapToObj(i -> List.of(messages).contains(i) ? OneQueueStore.UNREADABLE : label(i))
                            .toList());
        }
    }

    private void restore(Map<Path, String> files) throws IOException {
        for (Path file : contents().keySet()) {
            Files.delete(file);
        }
        for (Map.Entry<Path, String> file : files.entrySet()) {
            Files.writeString(file.getKey(), file.getValue(), ISO_8859_1);
        }
    }

    /** Also checks that the attempt left the files as they were, for whoever has to rescue them. */
    private String refusedStart() throws IOException {
        Map<Path, String> before = contents();
        var refusal = catchThrowableOfType(DamagedStoreException.class, () -> new OneQueueStore(folder).close());
        assertThat(refusal).as("the refusal to start").isNotNull();
        assertThat(contents()).isEqualTo(before);
        return refusal.getMessage();
    }

    private Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                contents.put(file, Files.readString(file, ISO_8859_1));
            }
        }
        return contents;
    }

    private Path segmentWith(int message) throws IOException {
        return contents().entrySet().stream()
                .filter(file -> file.getValue().contains(label(message)))
                .findFirst()
                .orElseThrow()
                .getKey();
    }

    private int offsetOf(int message) throws IOException {
        return Files.readString(segmentWith(message), ISO_8859_1).indexOf(label(message));
    }

    private static void flip(Path file, int offset) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[offset] ^= 1;
        Files.write(file, bytes);
    }

    private static void cut(Path file, int size) throws IOException {
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), size));
    }
}
