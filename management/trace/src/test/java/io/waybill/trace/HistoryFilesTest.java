package io.waybill.trace;

import static io.waybill.trace.TraceFixture.POLICY;
import static io.waybill.trace.TraceFixture.START_MS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.waybill.core.policy.TracePolicy;
import io.waybill.trace.api.FoundMessage;
import io.waybill.trace.api.SearchResult;
import io.waybill.trace.api.TraceEvent;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The history's files through crashes, damage, age and want of room. */
class HistoryFilesTest {

    private static final long MB = 1 << 20;
    /** Its files are small, so a few thousand messages fill several. */
    private static final TracePolicy SMALL = new TracePolicy(true, POLICY.maxAgeMs(), MB, POLICY.search(), null);

    private static final ConditionFactory SOON =
            await().atMost(Duration.ofMinutes(1)).pollInSameThread();

    @TempDir
    Path data;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void nothingIsLostOrRepeatedThroughKillsTornTailsCheckpointsAndAFullQueue(long seed) throws IOException {
        Random random = new Random(seed);
        long next = 1;
        for (int life = 0; life < 5; life++) {
            TraceFixture fixture = new TraceFixture(data, SMALL, random.nextBoolean() ? 1 : MB);
            long shop = fixture.connect("shop" + life);
            long worker = fixture.consumer("worker" + life);
            for (int round = 0; round < 3; round++) {
                long until = next + random.nextInt(600);
                fixture.pass(shop, worker, next, until);
                next = until;
                if (random.nextBoolean()) {
                    fixture.find(next - 1);
                }
                fixture.checkpoint();
            }
            fixture.kill();
            tearOpenFile(random);
        }
        try (TraceFixture fixture = new TraceFixture(data, SMALL, MB)) {
            for (long number = 1; number < next; number += 1 + random.nextInt(40)) {
                assertWhole(fixture, number);
            }
        }
    }

    @Test
    void recordsOfTheLogThatCannotBeReadAreOneGapAndTheTraceGoesOnAfterThem() throws IOException {
        try (TraceFixture fixture = new TraceFixture(data)) {
            fixture.bypassesTrace = true;
            fixture.unreadable = sequence -> sequence >= 100 && sequence < 110;
            fixture.pass(fixture.connect("shop"), fixture.consumer("worker"), 1, 200);

            fixture.bypassesTrace = false;
            fixture.connect("late");

            assertThat(fixture.find(199).messages()).hasSize(1);
            assertThat(fixture.find(1).messages()).hasSize(1);
            assertThat(fixture.find(50).messages()).hasSize(1);
            assertThat(fixture.find(50).gaps()).hasSize(1);
        }
    }

    @Test
    void theHistoryHoldsNeitherBodiesNorOtherPropertiesAndIsSmall() throws IOException {
        fill(5_000);

        assertThat(files())
                .allSatisfy(file ->
                        assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("a body", "not searchable"));
        assertThat(files().stream().mapToLong(file -> file.toFile().length()).sum())
                .isBetween(5_000L, 5_000L * 150);
    }

    @Test
    void theOldestHistoryGoesAtTheSizeLimitAndAnswersSayHowFarBackTheyLooked() throws IOException {
        try (TraceFixture fixture = new TraceFixture(data, SMALL, MB)) {
            long shop = fixture.connect("shop");
            long worker = fixture.consumer("worker");
            for (int thousand = 0; thousand < 25; thousand++) {
                fixture.clock.addAndGet(1000);
                fixture.pass(shop, worker, thousand * 1000L, thousand * 1000L + 1000);
            }

            assertWhole(fixture, 24_999);
            assertThat(fixture.find(1).messages()).isEmpty();
            assertThat(fixture.find(1).searchedSince()).isAfter(Instant.ofEpochMilli(START_MS + 1000));
            assertThat(fixture.disk.usedBytes()).isBetween(MB / 2, MB);
        }
    }

    @Test
    void historyGoesWhenItIsTooOldEvenIfNothingElseHappens() throws IOException {
        try (TraceFixture fixture = new TraceFixture(data)) {
            long shop = fixture.connect("shop");
            long worker = fixture.consumer("worker");
            fixture.pass(shop, worker, 1, 10);
            assertWhole(fixture, 1);

            fixture.clock.addAndGet(POLICY.maxAgeMs() + 1);
            SOON.until(() -> fixture.find(1).messages().isEmpty());

            fixture.pass(shop, worker, 10, 11);
            assertWhole(fixture, 10);
        }
    }

    @Test
    void historyAgesThroughRestartsAndAlsoIfAWrongClockStampedIt() throws IOException {
        try (TraceFixture fixture = new TraceFixture(data)) {
            fixture.clockError.set(100 * POLICY.maxAgeMs());
            fixture.pass(fixture.connect("shop"), fixture.consumer("worker"), 1, 10);
            assertWhole(fixture, 1);
            fixture.clock.addAndGet(POLICY.maxAgeMs() * 3 / 4);
        }
        try (TraceFixture fixture = new TraceFixture(data)) {
            assertWhole(fixture, 1);

            fixture.clock.addAndGet(POLICY.maxAgeMs() / 2);

            SOON.until(() -> fixture.find(1).messages().isEmpty());
            assertThat(fixture.find(1).searchedSince()).isBefore(Instant.ofEpochMilli(START_MS + POLICY.maxAgeMs()));
        }
    }

    @Test
    void theEngineSearchesOnlyWhatTheHistoryLacksAndALongSearchIsTakenUpAgain() throws IOException {
        fill(5_000);
        try (TraceFixture fixture = new TraceFixture(data, SMALL, MB)) {
            fixture.find(1);
            fixture.heldSearches.clear();
            fixture.find(null, "7", 10);
            assertThat(fixture.heldSearches).isEmpty();
        }
        long first = Long.parseLong(files().get(1).getFileName().toString().replace(".history", ""));
        long next = Long.parseLong(files().get(2).getFileName().toString().replace(".history", ""));
        Files.delete(files().get(1));

        try (TraceFixture fixture = new TraceFixture(data, SMALL, MB)) {
            SOON.until(() -> fixture.find(1).gaps().size() == 1);
            fixture.heldSearches.clear();
            fixture.heldSearch = new CompletableFuture<>();
            assertThat(fixture.find(1).gaps()).anyMatch(gap -> gap.cause().endsWith(SearchResult.Gap.ASK_AGAIN));
            fixture.heldSearch.complete(null);
            assertThat(fixture.find(1).gaps()).hasSize(1);

            assertThat(fixture.heldSearches).hasSize(1);
            assertThat(Stream.of(first - 1, first, next - 1, next)
                            .map(record -> fixture.heldSearches.get(0).mayWant(record, record)))
                    .containsExactly(false, true, true, false);
        }
    }

    @Test
    void theHistoryGivesWayWhenTheDiskFillsButStillTakesTheNewest() throws IOException {
        try (TraceFixture fixture = new TraceFixture(data)) {
            long shop = fixture.connect("shop");
            long worker = fixture.consumer("worker");
            fixture.pass(shop, worker, 1, 10_000);
            assertWhole(fixture, 1);

            fixture.disk.totalBytes = 8 * MB;
            fixture.disk.roomBytes = MB;
            fixture.clock.addAndGet(1000);
            SOON.until(() -> fixture.disk.usedBytes() <= 8 * MB / 128);

            fixture.pass(shop, worker, 10_000, 10_001);
            assertWhole(fixture, 10_000);
        }
    }

    @Test
    void whileItCannotBeWrittenAnswersSaySoAndAfterwardsItCatchesUp() throws IOException {
        try (TraceFixture fixture = new TraceFixture(data)) {
            long shop = fixture.connect("shop");
            long worker = fixture.consumer("worker");
            fixture.find(0);
            fixture.disk.failing = true;
            fixture.pass(shop, worker, 1, 3_000);
            fixture.checkpoint();

            assertThat(fixture.find(1).gaps())
                    .singleElement()
                    .extracting(SearchResult.Gap::cause)
                    .asString()
                    .contains("No space left");

            fixture.disk.failing = false;
            SOON.until(() -> fixture.find(1).gaps().isEmpty());
            assertWhole(fixture, 1);
        }
    }

    @Test
    void whatTheStoreCouldNotKeepForItBecomesAGapAndTheStoreStaysBounded() throws IOException {
        TraceFixture fixture = new TraceFixture(data);
        long shop = fixture.connect("shop");
        long worker = fixture.consumer("worker");
        long vanished = fixture.send(shop, 0);
        fixture.find(0);
        fixture.disk.failing = true;
        fixture.clock.addAndGet(1000);
        fixture.consume(worker, fixture.queue(TraceFixture.ORDERS), vanished);
        fixture.pass(shop, worker, 1, 20_000);
        fixture.checkpoint();
        fixture.kill();

        try (TraceFixture again = new TraceFixture(data);
                Stream<Path> store = Files.list(data)) {
            assertThat(store.filter(file -> file.toString().endsWith(".log"))).hasSizeLessThanOrEqualTo(18);
            assertThat(again.find(1).messages()).isEmpty();
            assertThat(again.find(1).gaps())
                    .extracting(gap -> Duration.between(gap.from(), gap.to()).toMillis())
                    .containsExactly(1000L);
            assertThat(again.heldSearches.get(0).mayWant(vanished, vanished)).isFalse();
            assertThat(again.heldSearches.get(0).mayWant(vanished + 9, vanished + 9))
                    .as("a record in the gap")
                    .isTrue();
            assertThat(again.find(0).messages())
                    .extracting(FoundMessage::reason)
                    .containsExactly("not-traced");
            assertThat(again.find(19_999).messages().get(0).events())
                    .extracting(TraceEvent::by)
                    .startsWith("shop");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"header", "block", "cut", "missing"})
    void aDamagedFileIsAReportedGapAndTheOthersStillAnswer(String damage) throws IOException {
        fill(5_000);
        Path victim = files().get(1);
        switch (damage) {
            case "header" -> flip(victim, 9);
            case "block" -> flip(victim, 20_000);
            case "cut" -> cut(victim, 20_000);
            default -> Files.delete(victim);
        }

        try (TraceFixture fixture = new TraceFixture(data, SMALL, MB)) {
            SearchResult group = fixture.find("group", "g-1", 1000);

            assertThat(group.gaps()).hasSize(1);
            assertThat(group.messages())
                    .hasSizeLessThan(500)
                    .extracting(FoundMessage::id)
                    .contains("ID:p:1", "ID:p:4991");
        }
    }

    @Test
    void aDamagedSealIsRebuiltWithoutLoss() throws IOException {
        fill(5_000);
        flip(files().get(1), Files.size(files().get(1)) - 30);

        try (TraceFixture fixture = new TraceFixture(data, SMALL, MB)) {
            SearchResult group = fixture.find("group", "g-1", 1000);

            assertThat(group.gaps()).isEmpty();
            assertThat(group.messages()).hasSize(500);
        }
    }

    @Test
    void theHistoryOfAnotherStoreIsSetAside() throws IOException {
        fill(100);
        try (Stream<Path> store = Files.list(data)) {
            for (Path file : store.filter(Files::isRegularFile).toList()) {
                Files.delete(file);
            }
        }

        try (TraceFixture fixture = new TraceFixture(data)) {
            fixture.pass(fixture.connect("shop"), fixture.consumer("worker"), 500, 501);

            assertThat(fixture.find(1).messages()).isEmpty();
            assertWhole(fixture, 500);
            assertThat(files()).anyMatch(file -> file.toString().endsWith(".set-aside"));
        }
    }

    private void fill(long messages) throws IOException {
        try (TraceFixture fixture = new TraceFixture(data, SMALL, MB)) {
            fixture.pass(fixture.connect("shop"), fixture.consumer("worker"), 0, messages);
            fixture.find(0);
        }
    }

    private static void assertWhole(TraceFixture fixture, long number) {
        SearchResult findings = fixture.find(number);
        assertThat(findings.gaps()).isEmpty();
        assertThat(findings.messages())
                .as("message %d", number)
                .flatExtracting(FoundMessage::events)
                .extracting(event -> event.event() + " by " + event.by().replaceAll("\\d? .*|\\d", ""))
                .containsExactly("sent by shop", "delivered by worker", "acknowledged by worker");
    }

    /** As a power cut would. The fixture's clock stands still, so nothing but the file's header has been synced. */
    private void tearOpenFile(Random random) throws IOException {
        List<Path> files = files();
        long bytes = files.isEmpty() ? 0 : Files.size(files.get(files.size() - 1));
        if (bytes > 32) {
            cut(files.get(files.size() - 1), random.nextLong(32, bytes));
        }
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(data.resolve("trace"))) {
            return files.filter(file -> file.toString().contains(".history"))
                    .sorted()
                    .toList();
        }
    }

    private static void cut(Path file, long bytes) throws IOException {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            open.setLength(bytes);
        }
    }

    private static void flip(Path file, long offset) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[(int) offset] ^= 1;
        Files.write(file, bytes);
    }
}
