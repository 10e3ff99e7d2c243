package io.waybill.store;

import static io.waybill.store.OneQueueStore.label;
import static io.waybill.store.OneQueueStore.segments;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.waybill.core.message.MessageId;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.BrokerState;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.disk.LocalDisk;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.Frames;
import io.waybill.store.format.SegmentFormat;
import io.waybill.store.rescue.Damage;
import io.waybill.store.rescue.DamageReport;
import io.waybill.store.rescue.LogEvidence;
import io.waybill.store.rescue.NewStore;
import io.waybill.store.rescue.StoreVerifier;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With no trace to help. Every test starts from 20 messages before the checkpoint and 20 after. */
class SalvageTest {

    private static final int MESSAGES = 40;
    private static final int QUEUE = 1;

    private static final LogEvidence NOBODY = new LogEvidence() {
        @Override
        public Map<Integer, BacklogDefinition> backlogs() {
            return Map.of();
        }

        @Override
        public Map<Long, RecordKind> recordKinds(LongPredicate sequences) {
            return Map.of();
        }

        @Override
        public LongPredicate committed() {
            return transaction -> false;
        }

        @Override
        public long until() {
            return 0;
        }

        @Override
        public void sends(LongPredicate sequences, Consumer<Send> visitor) {}
    };

    @TempDir
    Path folder;

    @TempDir
    Path saved;

    private DamageReport report;
    private BrokerState state;

    @BeforeEach
    void fill() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.send(MESSAGES / 2);
            store.checkpoint();
            store.send(MESSAGES / 2);
        }
    }

    @Test
    void aSoundStoreIsCopiedWhole() throws IOException {
        assertThat(salvage()).isEqualTo(labels(number -> true));
        assertThat(report.damage.listed()).isEmpty();
        assertThat(report.notes.listed()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 25})
    void aDamagedBodyCostsThatMessageAndLaterAcksStillFindTheirOwn(int damaged) throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.acknowledge(number -> number >= 24 && number % 2 == 0);
        }
        flipAt(label(damaged));

        assertThat(salvage()).isEqualTo(labels(number -> number != damaged && (number < 24 || number % 2 == 1)));
        assertThat(report.lost.listed())
                .containsExactly(new DamageReport.Copy(damaged + 3, "producer:" + (damaged + 2), "queue://orders"));
        assertThat(report.mayRepeat.listed()).isEmpty();
        assertThat(LongStream.of(1, 2, 3)
                        .mapToObj(next -> state.seen().contains(new MessageId("producer", damaged + next), null)))
                .as("only the lost message can be sent again")
                .containsExactly(true, false, true);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 25})
    void aDamagedBodyThatWasConsumedCostsNothing(int damaged) throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.acknowledge(number -> number == damaged);
        }
        flipAt(label(damaged));

        assertThat(salvage()).isEqualTo(labels(number -> number != damaged));
        assertThat(report.damage.count()).isOne();
        assertThat(report.lost.listed()).isEmpty();
    }

    @Test
    void aDamagedAckBringsItsMessageBackListedAndMarked() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.write(new Change.Dispatched(new EntryRefs(QUEUE, new long[] {0, 1}, new long[] {3, 4})));
            store.acknowledge(number -> number < 2);
        }
        spoil(change ->
                change instanceof Change.Settled settled && settled.entries().positions()[0] == 0);

        assertThat(salvage()).isEqualTo(labels(number -> number != 1));
        assertThat(report.mayRepeat.listed()).containsExactly(new DamageReport.Copy(3, "producer:2", "queue://orders"));
        assertThat(state.backlogs().get(QUEUE).entries().attempts(0).deliveries())
                .isPositive();
        assertThat(state.backlogs().get(QUEUE).entries().attempts(2).deliveries())
                .isZero();
    }

    @Test
    void aTransactionWhoseCommitIsDamagedIsSetAside() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.write(new Change.Committed(store.stage(2), List.of()));
            store.send(1);
            store.stage(1);
        }
        spoil(Change.Committed.class::isInstance);

        assertThat(salvage()).hasSize(MESSAGES + 1).endsWith(label(MESSAGES - 1), label(MESSAGES + 2));
        assertThat(report.mayBeUncommitted.count()).isEqualTo(2);
        assertThat(state.transactions().prepared())
                .singleElement()
                .satisfies(branch -> assertThat(state.transactions()
                                .stagedBy(branch.transaction())
                                .values())
                        .containsExactly(2L));
    }

    @Test
    void aLaterRecordCanProveThatADamagedCommitTookEffect() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            long transaction = store.stage(2);
            store.write(new Change.Committed(transaction, List.of()));
            store.send(1);
            store.write(new Change.Settled(EntryRefs.of(QUEUE, MESSAGES, transaction)));
        }
        spoil(Change.Committed.class::isInstance);

        assertThat(salvage()).hasSize(MESSAGES + 2).endsWith(label(1), label(MESSAGES + 2));
        assertThat(state.transactions().prepared()).isEmpty();
    }

    @Test
    void aPreparedTransactionThatOnlyTheLostCheckpointKnewIsSetAside() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.write(new Change.Prepared(store.stage(1), "86:01:02", null, List.of()));
            store.acknowledge(number -> true);
            store.send(10);
            store.acknowledge(number -> true);
            store.idle();
        }
        Files.delete(folder.resolve("checkpoint"));

        assertThat(salvage()).doesNotContain(label(0));
        assertThat(state.transactions().prepared()).hasSize(1);
    }

    @Test
    void aWipedFirstSectorCostsOnlyTheMessagesInIt() throws IOException {
        Path segment = segmentWith(label(10));
        List<String> before = inFile(segment);
        byte[] bytes = Files.readAllBytes(segment);
        Arrays.fill(bytes, 0, 512, (byte) 0);
        Files.write(segment, bytes);

        assertThat(salvage()).hasSize(MESSAGES - 1).doesNotContain(before.get(0));
        assertThat(report.lost.listed())
                .map(DamageReport.Copy::id, DamageReport.Copy::where)
                .containsExactly(tuple(null, "queue://orders"));
        assertThat(LongStream.range(2, MESSAGES + 2)
                        .filter(id -> !state.seen().contains(new MessageId("producer", id), null)))
                .as("the lost message can be sent again, although its id is unknown")
                .containsExactly(report.lost.listed().get(0).sequence() - 1);
    }

    @Test
    void aNewestSegmentThatIsAllZerosIsNotTakenForAnEmptyOne() throws IOException {
        Path segment = segmentWith(label(MESSAGES - 1));
        Files.write(segment, new byte[(int) Files.size(segment)]);

        assertThat(salvage()).doesNotContain(label(MESSAGES - 1));
        assertThat(report.lostRecords.listed())
                .containsExactly(new DamageReport.Records(
                        FileNames.firstSequence(segment.getFileName().toString()), null));
    }

    @Test
    void aMessageIsListedThoughBothItsEntryAndItsBodyAreDamaged() throws IOException {
        flipAt(label(3));
        byte[] checkpoint = Files.readAllBytes(folder.resolve("checkpoint"));
        checkpoint[checkpoint.length / 2] ^= 1;
        Files.write(folder.resolve("checkpoint"), checkpoint);

        assertThat(salvage()).isEqualTo(labels(number -> number != 3));
        assertThat(report.lost.listed()).containsExactly(new DamageReport.Copy(6, "producer:5", "queue://orders"));
    }

    @Test
    void framesInsideADamagedBodyAreNotTakenForRecords() throws IOException {
        BinaryWriter forged = new BinaryWriter();
        for (long sequence = 44; sequence < 50; sequence++) {
            SegmentFormat.write(
                    forged, new LogRecord(sequence, 0, 0, Reason.PURGED, new Change.BacklogDeleted(QUEUE)), 7);
        }
        Path segment = segmentWith(label(MESSAGES - 2));
        try (DiskFile file = LocalDisk.at(folder).open(segment.getFileName().toString())) {
            forged.writeTo(file, Files.readString(segment, ISO_8859_1).indexOf(label(MESSAGES - 2)));
            file.write(0, new byte[FileHeader.BYTES], 0, FileHeader.BYTES);
        }

        assertThat(salvage()).isEqualTo(labels(number -> number != MESSAGES - 2));
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 30, MESSAGES - 1})
    void aMissingSegmentCostsItsMessages(int inIt) throws IOException {
        Path segment = segmentWith(label(inIt));
        List<String> gone = inFile(segment);
        Files.delete(segment);

        assertThat(salvage()).isEqualTo(labels(number -> !gone.contains(label(number))));
        assertThat(report.damage.listed()).map(Damage::toString).containsExactly(segment.getFileName() + " is missing");
        if (inIt < MESSAGES / 2) {
            assertThat(report.lost.count()).isEqualTo(gone.size());
        } else {
            long first = FileNames.firstSequence(segment.getFileName().toString());
            assertThat(report.lostRecords.listed())
                    .containsExactly(
                            new DamageReport.Records(first, inIt == MESSAGES - 1 ? null : first + gone.size() - 1));
            assertThat(report.mayRepeat.count()).isEqualTo(first - 3);
            assertThat(state.sequence()).as("no sequence is used twice").isGreaterThan(MESSAGES + 2);
        }
    }

    @Test
    void withoutACheckpointTheQueueIsRebuiltFromCompactedSegments() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.acknowledge(number -> number % 10 != 9);
            store.send(10);
            store.idle();
        }
        Files.delete(folder.resolve("checkpoint"));

        assertThat(salvage()).containsSubsequence(label(9), label(19), label(29), label(39), label(40), label(49));
        assertThat(state.backlogs().get(QUEUE).definition()).hasToString("queue://orders");
        assertThat(report.damage.listed()).map(Damage::toString).containsExactly("checkpoint is missing");
        assertThat(report.mayRepeat.count()).isPositive();
    }

    @Test
    void aCompactedSegmentThatIsCutBetweenFramesIsFoundOut() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.acknowledge(number -> number != 2);
            store.idle();
        }
        Path segment = segmentWith(label(2));
        Files.write(segment, Arrays.copyOf(Files.readAllBytes(segment), FileHeader.BYTES));

        assertThat(salvage()).isEmpty();
        assertThat(report.damage.listed())
                .map(Damage::file)
                .containsExactly(segment.getFileName().toString());
        assertThat(report.lost.listed()).map(DamageReport.Copy::sequence).containsExactly(5L);
    }

    @Test
    void aTornTailIsNoDamage() throws IOException {
        Path segment = segmentWith(label(MESSAGES - 1));
        byte[] bytes = Files.readAllBytes(segment);
        Arrays.fill(bytes, bytes.length - 512, bytes.length, (byte) 0);
        Files.write(segment, bytes);

        assertThat(salvage()).isEqualTo(labels(number -> number < MESSAGES - 1));
        assertThat(report.damage.listed()).isEmpty();
        assertThat(report.notes.listed()).singleElement().asString().contains("torn write");
    }

    @Test
    void aSectorThatTheDiskCannotReadCostsOnlyWhatIsInIt() throws IOException {
        String name = segmentWith(label(10)).getFileName().toString();
        Disk real = LocalDisk.forReading(folder);
        Disk failing = intercept(
                Disk.class,
                real,
                (method, words) -> method.equals("open") && words[0].equals(name)
                        ? intercept(DiskFile.class, real.open(name), (call, at) -> {
                            if (call.equals("read") && (long) at[0] < 4096) {
                                throw new IOException("Input/output error");
                            }
                            return null;
                        })
                        : null);

        assertThat(salvage(failing)).hasSize(MESSAGES - 4);
        assertThat(report.lost.count()).isEqualTo(4);
        assertThat(report.damage.listed()).contains(Damage.at(name, 0, "the disk cannot read it"));
    }

    @Test
    void anUnfinishedFolderIsRefusedAndAFailedOneRemoved() throws IOException {
        try (NewStore target = new NewStore(saved)) {
            verify(LocalDisk.forReading(folder)).saveTo(target);

            assertThatThrownBy(() -> new OneQueueStore(saved)).hasMessageContaining("did not finish");
            assertThatThrownBy(() -> verify(LocalDisk.forReading(saved))).hasMessageContaining("did not finish");
        }
        assertThat(saved).isEmptyDirectory();
        assertThatThrownBy(() -> new NewStore(folder)).hasMessageContaining("not an empty folder");
    }

    private List<String> salvage() throws IOException {
        return salvage(LocalDisk.forReading(folder));
    }

    private List<String> salvage(Disk disk) throws IOException {
        StoreVerifier verifier = verify(disk);
        report = verifier.report();
        try (NewStore target = new NewStore(saved)) {
            verifier.saveTo(target);
            target.finish();
        }
        assertThat(verify(LocalDisk.forReading(saved)).report().damage.listed()).isEmpty();
        try (OneQueueStore store = new OneQueueStore(saved)) {
            state = store.state();
            return store.labels();
        }
    }

    private static StoreVerifier verify(Disk disk) throws IOException {
        return new StoreVerifier(disk, NOBODY, ByteBuffer::allocate);
    }

    private static List<String> labels(IntPredicate numbers) {
        return IntStream.range(0, MESSAGES)
                .filter(numbers)
                .mapToObj(OneQueueStore::label)
                .toList();
    }

    private static List<String> inFile(Path segment) throws IOException {
        String text = Files.readString(segment, ISO_8859_1);
        return labels(number -> text.contains(label(number)));
    }

    private Path segmentWith(String text) throws IOException {
        for (Path segment : segments(folder)) {
            if (Files.readString(segment, ISO_8859_1).contains(text)) {
                return segment;
            }
        }
        throw new AssertionError("no segment has " + text);
    }

    private void flipAt(String text) throws IOException {
        Path segment = segmentWith(text);
        byte[] bytes = Files.readAllBytes(segment);
        bytes[new String(bytes, ISO_8859_1).indexOf(text)] ^= 1;
        Files.write(segment, bytes);
    }

    /** Spoils the type of each such record, so that nothing can be made of it. */
    private void spoil(Predicate<Change> wanted) throws IOException {
        for (Path segment : segments(folder)) {
            byte[] bytes = Files.readAllBytes(segment);
            int at = FileHeader.BYTES;
            for (BinaryReader frame; (frame = Frames.at(bytes, at, bytes.length)) != null; at += Frames.size(frame)) {
                if (SegmentFormat.isRecord(frame)
                        && wanted.test(SegmentFormat.read(frame).change())) {
                    bytes[at + Frames.HEADER_BYTES] ^= 4;
                }
            }
            Files.write(segment, bytes);
        }
    }

    private interface Interception {
        /** Null lets the call through. */
        Object answer(String method, Object[] words) throws IOException;
    }

    private static <T> T intercept(Class<T> type, T real, Interception first) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, words) -> {
                    Object answer = first.answer(method.getName(), words);
                    return answer != null ? answer : method.invoke(real, words);
                }));
    }
}
