package io.waybill.server.cli.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.waybill.server.cli.store.TestFolders.Held;
import io.waybill.store.FileNames;
import io.waybill.store.format.DamagedStoreException;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.Frames;
import io.waybill.store.rescue.CopiedStore;
import io.waybill.store.rescue.Damage;
import io.waybill.store.rescue.DamageReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage to the files of format 2 that have their contents twice: the checkpoint and the index. */
class MirroredFilesTest {
    private static final String INDEX = "1.index";

    @TempDir
    Path scratch;

    private List<Held> original;
    private int folders;

    @BeforeEach
    void readOriginal() throws IOException {
        original = TestFolders.start(copy());
    }

    @ParameterizedTest
    @ValueSource(strings = {"checkpoint", INDEX})
    void aBitInEitherCopyCostsNothingAndTheReportSaysSo(String file) throws IOException {
        for (int start : new int[] {0, half(file)}) {
            for (int part : parts(file)) {
                Path data = flipped(file, start + part);

                DamageReport report = assertLossless(data);
                assertThat(report.damage.listed())
                        .map(Damage::file, Damage::offset)
                        .containsExactly(tuple(file, (long) start + part));
                assertThat(report.notes.listed()).singleElement().asString().contains(file + " costs nothing");
                assertThat(TestFolders.start(data)).isEqualTo(original);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"checkpoint", INDEX})
    void bitsInDifferentFramesOfBothCopiesCostNothing(String file) throws IOException {
        List<Integer> parts = parts(file);
        int one = parts.get(1);
        int another = parts.get(parts.size() - 1);

        assertThat(assertLossless(flipped(file, one, half(file) + another))
                        .damage
                        .count())
                .isEqualTo(2);
        assertThat(assertLossless(flipped(file, another, half(file) + one))
                        .damage
                        .count())
                .isEqualTo(2);
        assertLossless(flipped(file, 0, half(file)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"checkpoint", INDEX})
    void withBitsInTheSameFrameOfBothCopiesASalvageKeepsEveryMessage(String file) throws IOException {
        for (int part : parts(file)) {
            DamageReport report = assertAllAreSaved(flipped(file, part, half(file) + part));
            if (part > 0) {
                assertThat(report.notes.listed()).noneMatch(note -> note.contains("costs nothing"));
            }
        }
    }

    @Test
    void aMissingIndexFileStopsTheStartAndASalvageRebuildsItsQueuesFromTheLog() throws IOException {
        Path data = copy();
        Files.delete(data.resolve(INDEX));

        assertThatThrownBy(() -> TestFolders.start(data)).hasMessageContaining(INDEX + " is missing");
        DamageReport report = assertAllAreSaved(data);

        assertThat(report.damage.listed()).map(Damage::toString).containsExactly(INDEX + " is missing");
        assertThat(report.isLossless()).isFalse();
        assertThat(report.notes.listed()).anyMatch(note -> note.contains("old.deep were rebuilt from the log"));
    }

    @Test
    void aCopyWithDamageInAnyFileIsTurnedDown() throws IOException {
        assertThat(CopiedStore.checkAndSeal(copy(), () -> {})).isPositive();
        for (String file : TestFolders.contents(TestFolders.FORMAT_2).keySet()) {
            if (FileNames.isOfStore(file)) {
                Path data = flipped(file, (FileNames.isSegment(file) ? 0 : half(file)) + FileHeader.BYTES);

                assertThatThrownBy(() -> CopiedStore.checkAndSeal(data, () -> {}))
                        .isInstanceOf(DamagedStoreException.class)
                        .hasMessageContaining(file);
            }
        }
    }

    private DamageReport assertLossless(Path data) throws IOException {
        Path saved = newFolder();
        DamageReport report = TestFolders.salvage(data, saved);
        assertThat(report.isLossless()).as("%s", ReportText.of(report)).isTrue();
        assertThat(TestFolders.start(saved)).containsExactlyInAnyOrderElementsOf(original);
        return report;
    }

    private DamageReport assertAllAreSaved(Path data) throws IOException {
        Path saved = newFolder();
        DamageReport report = TestFolders.salvage(data, saved);
        List<Held> held = TestFolders.start(saved);
        assertThat(report.damage.count()).isPositive();
        assertThat(held)
                .as("%s", ReportText.of(report))
                .map(Held::sequence)
                .containsAll(original.stream().map(Held::sequence).toList());
        if (report.isLossless()) {
            assertThat(held).containsExactlyInAnyOrderElementsOf(original);
        }
        return report;
    }

    /** Where the header and a frame of each type start in the first copy. */
    private static List<Integer> parts(String file) throws IOException {
        Set<Integer> types = new HashSet<>();
        return Stream.concat(
                        Stream.of(0),
                        TestFolders.frames(TestFolders.FORMAT_2).stream()
                                .filter(frame -> frame.file().equals(file)
                                        && (types.add(frame.payload().type()) || file.equals(INDEX)))
                                .map(TestFolders.Frame::offset))
                .toList();
    }

    private static int half(String file) throws IOException {
        return (int) Files.size(TestFolders.FORMAT_2.resolve(file)) / 2;
    }

    private Path flipped(String file, int... parts) throws IOException {
        Path data = copy();
        for (int part : parts) {
            TestFolders.flip(data.resolve(file), part + Frames.HEADER_BYTES + 1, 0);
        }
        return data;
    }

    private Path copy() throws IOException {
        return TestFolders.copy(TestFolders.FORMAT_2, newFolder());
    }

    private Path newFolder() {
        return scratch.resolve("folder-" + ++folders);
    }
}
