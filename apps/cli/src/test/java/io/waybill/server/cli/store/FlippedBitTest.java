package io.waybill.server.cli.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.waybill.config.BrokerConfig;
import io.waybill.config.Flags;
import io.waybill.config.load.ConfigLoader;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.EngineSettings;
import io.waybill.core.port.Clock;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Branch;
import io.waybill.core.state.BrokerState;
import io.waybill.selector.JmsSelectors;
import io.waybill.server.cli.store.TestFolders.Frame;
import io.waybill.server.cli.store.TestFolders.Held;
import io.waybill.store.FileNames;
import io.waybill.store.LocalStore;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.LocalDisk;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.FileImage;
import io.waybill.store.format.ReadableCheckpoint;
import io.waybill.store.rescue.Damage;
import io.waybill.store.rescue.DamageReport;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Flips a bit in every kind of header and frame of a data folder, as docs/operate/rescue.md tabulates. */
class FlippedBitTest {

    private static final int SALT_OFFSET = 12;

    /** Before the checkpoint, only records that hold a message or a note still matter, so the rest are sampled. */
    private static final int ONE_IN = 8;

    private static List<Held> original;
    private static BrokerConfig config;
    private static List<Frame> soundFrames;
    private static long checkpointed;

    private final Random random = new Random(Long.getLong("waybill.seed", 1));

    @TempDir
    Path scratch;

    private Path data;
    private int salvages;

    @BeforeAll
    static void readOriginal(@TempDir Path folder) throws Exception {
        original = TestFolders.start(TestFolders.copy(TestFolders.FIRST_RELEASE, folder));
        soundFrames = TestFolders.frames(TestFolders.FIRST_RELEASE);
        Disk release = LocalDisk.forReading(TestFolders.FIRST_RELEASE);
        checkpointed = new ReadableCheckpoint(FileImage.read(release, FileNames.CHECKPOINT), release)
                .tables()
                .sequence();
        config = ConfigLoader.load(List.of(), Flags.onFreePorts(folder));
    }

    @BeforeEach
    void copyFolder() throws IOException {
        data = TestFolders.copy(TestFolders.FIRST_RELEASE, scratch.resolve("data"));
    }

    @Test
    void inAHeaderSalvageLosesNothing() throws IOException {
        for (String file : TestFolders.contents(data).keySet()) {
            for (int at : file.startsWith("trace/")
                    ? List.<Integer>of()
                    : List.of(SALT_OFFSET, random.nextInt(FileHeader.BYTES))) {
                Outcome outcome = flip(file, 0, at);

                assertThat(outcome.held()).as(file).containsExactlyInAnyOrderElementsOf(original);
                assertThat(outcome.report().lost.count()
                                + outcome.report().mayRepeat.count())
                        .isZero();
            }
        }
    }

    @Test
    void inARecordSalvageListsEveryDifference() throws IOException {
        for (Frame frame : TestFolders.frames(data)) {
            LogRecord record = frame.record();
            if (record == null || (isOld(record) && !isNeeded(record) && random.nextInt(ONE_IN) > 0)) {
                continue;
            }
            Outcome outcome = flip(frame);

            String which =
                    "record " + record.sequence() + ", " + record.change() + ": " + ReportText.of(outcome.report());
            List<Held> gone = new ArrayList<>(original);
            gone.removeAll(outcome.held());
            List<Held> extra = new ArrayList<>(outcome.held());
            extra.removeAll(original);
            if (record.change() instanceof Change.Stored) {
                assertThat(gone).as(which).allMatch(held -> held.sequence() == record.sequence());
                assertThat(gone.isEmpty() || outcome.lost().contains(record.sequence()))
                        .as(which)
                        .isTrue();
                assertThat(extra).as(which).isEmpty();
            } else {
                // It may lie where it was before a lost move, or be set aside after a lost commit.
                assertThat(Stream.concat(
                                outcome.held().stream().map(Held::sequence),
                                outcome.report().mayBeUncommitted.listed().stream()
                                        .map(DamageReport.Copy::sequence)))
                        .as(which)
                        .containsAll(gone.stream().map(Held::sequence).toList());
                List<Long> listed = Stream.of(outcome.report().mayRepeat, outcome.report().mayBeUncommitted)
                        .flatMap(listing -> listing.listed().stream())
                        .map(DamageReport.Copy::sequence)
                        .toList();
                if (record.change() instanceof Change.Settled) {
                    assertThat(extra).as(which).map(Held::sequence).isSubsetOf(listed);
                }
                assertThat(extra.isEmpty() || outcome.report().lostRecords.count() == 1)
                        .as(which)
                        .isTrue();
            }
        }
    }

    @Test
    void inABatchMarkSalvageLosesNothing() throws IOException {
        List<Frame> frames = TestFolders.frames(data);
        for (int i = 0; i + 1 < frames.size(); i++) {
            Frame frame = frames.get(i);
            boolean startsABatch = frame.file().endsWith(".log")
                    && frame.record() == null
                    && frames.get(i + 1).record() != null;
            if (startsABatch && random.nextInt(ONE_IN) == 0) {
                assertThat(flip(frame).held()).containsExactlyInAnyOrderElementsOf(original);
            }
        }
        assertThat(salvages).isPositive();
    }

    @Test
    void inTheMarkThatClosesASegmentItIsHarmless() throws IOException {
        for (String file : TestFolders.contents(data).keySet()) {
            List<Frame> own = TestFolders.frames(data).stream()
                    .filter(frame -> frame.file().equals(file))
                    .toList();
            Frame last = own.get(own.size() - 1);
            if (file.endsWith(".log") && last.record() == null) {
                TestFolders.flip(data.resolve(file), last.offset() + last.size() - 1, 0);
            }
        }

        assertThat(TestFolders.verify(data).damage.listed()).isEmpty();
        assertThat(TestFolders.start(data)).isEqualTo(original);
    }

    @Test
    void inTheCheckpointItStopsTheStartAndSalvageKeepsEveryMessage() throws IOException {
        Set<Integer> types = new HashSet<>();
        for (Frame frame : TestFolders.frames(data)) {
            if (frame.file().equals("checkpoint") && (types.add(frame.payload().type()) || random.nextInt(3) == 0)) {
                Outcome outcome = flip(frame);

                assertThat(outcome.held())
                        .as(
                                "frame at %d of type %d: %s",
                                frame.offset(), frame.payload().type(), ReportText.of(outcome.report()))
                        .map(Held::sequence)
                        .containsAll(original.stream().map(Held::sequence).toList());
            }
        }
    }

    @Test
    void inTheTraceVerifyNamesItAndABrokerServesAllTheSame() throws Exception {
        List<Frame> frames = TestFolders.frames(data).stream()
                .filter(frame -> frame.file().startsWith("trace/"))
                .toList();
        assertThat(frames).map(frame -> frame.payload().type()).contains(1, 2, 3, 4, 5, 6, 7, 8);
        for (Frame frame : frames) {
            int at = frame.offset() + random.nextInt(frame.size());
            TestFolders.flip(data.resolve(frame.file()), at, 0);
            try (StoreFolder examined = new StoreFolder(data)) {
                assertThat(examined.isStoreDamaged()).isFalse();
                assertThat(examined.report().damage.listed())
                        .containsExactly(Damage.at(frame.file(), frame.offset(), Damage.BROKEN_FRAME));
            }
            TestFolders.flip(data.resolve(frame.file()), at, 0);
        }
        Frame block = frames.stream()
                .filter(frame -> frame.payload().type() == 1)
                .findFirst()
                .orElseThrow();
        TestFolders.flip(data.resolve(block.file()), block.offset() + block.size() / 2, 0);
        String newest = frames.get(frames.size() - 1).file();
        TestFolders.flip(data.resolve(newest), 0, 0);

        assertThat(TestFolders.salvage(data, scratch.resolve("saved")).damage.listed())
                .map(Damage::file, Damage::offset)
                .containsExactly(tuple(block.file(), (long) block.offset()), tuple(newest, 0L));
        assertThat(TestFolders.verify(scratch.resolve("saved")).damage.listed()).isEmpty();
        assertThat(FrozenTrace.find(data, "old-1").gaps()).isNotEmpty();
        try (FolderBroker broker = new FolderBroker(data, "name: first")) {
            assertThat(broker.drain("old.work")).containsExactly("redriven");
        }
        assertThat(data.resolve(newest + ".set-aside")).exists();
    }

    @Test
    void anyOneFileMayBeMissingAndEveryMessageIsSavedOrListed() throws IOException {
        for (Map.Entry<String, String> file : TestFolders.contents(data).entrySet()) {
            if (file.getKey().startsWith("trace/")) {
                continue;
            }
            Files.delete(data.resolve(file.getKey()));
            Outcome outcome = salvage();

            assertThat(outcome.report().damage.listed()).map(Damage::toString).contains(file.getKey() + " is missing");
            Set<Long> accounted = new HashSet<>(outcome.lost());
            outcome.held().forEach(held -> accounted.add(held.sequence()));
            assertThat(original).as(file.getKey()).map(Held::sequence).isSubsetOf(accounted);
            assertThat(outcome.report().lost.listed())
                    .allMatch(copy -> copy.id().startsWith("ID:") && copy.where() != null);
            Files.writeString(data.resolve(file.getKey()), file.getValue(), ISO_8859_1);
        }
    }

    private static boolean isOld(LogRecord record) {
        return record.sequence()
                < original.stream()
                                .filter(held -> held.where().contains("new."))
                                .mapToLong(Held::sequence)
                                .min()
                                .orElseThrow()
                        - ONE_IN;
    }

    private static boolean isNeeded(LogRecord record) {
        return record.change() instanceof Change.DeadLettered
                || original.stream().anyMatch(held -> held.sequence() == record.sequence());
    }

    private record Outcome(DamageReport report, List<Held> held) {
        List<Long> lost() {
            return report.lost.listed().stream()
                    .map(DamageReport.Copy::sequence)
                    .toList();
        }
    }

    private Outcome flip(Frame frame) throws IOException {
        return flip(frame.file(), frame.offset(), frame.offset() + random.nextInt(frame.size()));
    }

    /** Checks what holds for all damage to the store, and mends the file again. */
    private Outcome flip(String file, int frameOffset, int at) throws IOException {
        int bit = random.nextInt(Byte.SIZE);
        TestFolders.flip(data.resolve(file), at, bit);
        Map<String, String> before = TestFolders.contents(data);

        if (!isBeforeTheCheckpoint(file, frameOffset)) {
            assertThatThrownBy(() -> TestFolders.start(data))
                    .hasMessageContainingAll(
                            file + " at offset " + frameOffset + ":", "waybill store verify", "waybill store salvage");
        }
        Outcome outcome = salvage();

        assertThat(outcome.report().damage.listed())
                .map(Damage::file, Damage::offset)
                .containsExactly(tuple(file, (long) frameOffset));
        assertThat(TestFolders.contents(data)).isEqualTo(before);
        TestFolders.flip(data.resolve(file), at, bit);
        return outcome;
    }

    /** A start goes on past such damage, as the store's own tests show. It would also change the files. */
    private static boolean isBeforeTheCheckpoint(String file, int offset) {
        List<LogRecord> from = soundFrames.stream()
                .filter(frame -> frame.file().equals(file) && frame.offset() >= offset)
                .map(Frame::record)
                .filter(Objects::nonNull)
                .toList();
        return !from.isEmpty() && from.get(offset == 0 ? from.size() - 1 : 0).sequence() <= checkpointed;
    }

    private Outcome salvage() throws IOException {
        Path saved = scratch.resolve("saved-" + ++salvages);
        DamageReport report = TestFolders.salvage(data, saved);
        assertThat(TestFolders.verify(saved).damage.listed()).isEmpty();
        List<Held> held = TestFolders.start(saved);
        assertThat(held).hasSize((int) report.messages());
        runEngineOn(saved);
        return new Outcome(report, held);
    }

    /** The engine checks loans and prepared transactions as it takes them over, and again as it commits. */
    private static void runEngineOn(Path folder) throws IOException {
        BrokerState state = new BrokerState(ByteBuffer::allocate);
        try (LocalStore store = TestFolders.open(folder, 1 << 20, state)) {
            Clock clock = new Clock() {
                @Override
                public long wallMs() {
                    return FrozenFolderWriter.WRITTEN_AT_MS;
                }

                @Override
                public long elapsedMs() {
                    return 0;
                }
            };
            EngineSettings settings = new EngineSettings(
                    "a", "ID:a", config.policies(), config.limits(), warning -> {}, new JmsSelectors());
            Engine.start(settings, state, store.log(), store, clock).turn();
            for (Branch branch : state.transactions().prepared()) {
                state.apply(new LogRecord(
                        state.sequence() + 1,
                        0,
                        0,
                        Reason.OPERATOR,
                        new Change.Committed(branch.transaction(), branch.settlements())));
            }
        }
    }
}
