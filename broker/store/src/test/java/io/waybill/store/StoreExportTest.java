package io.waybill.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.disk.LocalDisk;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a damaged store gives to a backup or to another node. */
class StoreExportTest {
    private static final int MESSAGES = 30;
    private static final int SECTOR_BYTES = 4 << 10;
    private static final String FIRST = FileNames.segment(1);

    @TempDir
    Path folder;

    private boolean failing;

    @Test
    void aSectorThatCannotBeReadIsGivenAsZerosOnlyOnceTheFileIsKnownToBeDamaged() throws IOException {
        try (OneQueueStore store = new OneQueueStore(withFailingSector(Disk.class, LocalDisk.at(folder)))) {
            store.send(MESSAGES);
            byte[] expected = Files.readAllBytes(folder.resolve(FIRST));
            Arrays.fill(expected, SECTOR_BYTES, Math.min(expected.length, 2 * SECTOR_BYTES), (byte) 0);
            byte[] given = new byte[expected.length];
            failing = true;

            try (StoreExport export = store.files().export().join()) {
                assertThatThrownBy(() -> export.read(FIRST, 0, given, given.length))
                        .isInstanceOf(IOException.class);
                assertThat(export.isIntact(FIRST)).isFalse();
                assertThat(export.read(FIRST, 0, given, given.length)).isEqualTo(given.length);
            }
            assertThat(given).isEqualTo(expected);
        }
    }

    @Test
    void aMissingSegmentIsGivenAsEmptyAndDamaged() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.send(MESSAGES);
            Files.delete(folder.resolve(FIRST));

            try (StoreExport export = store.files().export().join()) {
                assertThat(export.files()).contains(new StoreExport.File(FIRST, 0));
                assertThat(export.isIntact(FIRST)).isFalse();
                assertThat(export.read(FIRST, 0, new byte[0], 0)).isZero();
            }
        }
    }

    @Test
    void aDamagedIndexFileIsLeftOutOnceItIsReplacedThoughItsBlocksAreNotLoaded() throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.send(MESSAGES);
            store.checkpoint();
        }
        Path index = folder.resolve("1.index");
        Files.write(index, new byte[1], StandardOpenOption.WRITE);

        try (OneQueueStore store = new OneQueueStore(folder)) {
            try (StoreExport export = store.files().export().join()) {
                assertThat(export.isIntact("1.index")).isFalse();
            }
            store.checkpoint();

            try (StoreExport export = store.files().export().join()) {
                assertThat(export.files())
                        .map(StoreExport.File::name)
                        .contains("2.index")
                        .doesNotContain("1.index");
            }
        }
    }

    /** The second sector of each file, while {@link #failing}. */
    private <T> T withFailingSector(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (failing
                            && method.getName().equals("read")
                            && (long) arguments[0] < 2 * SECTOR_BYTES
                            && (long) arguments[0] + (int) arguments[3] > SECTOR_BYTES) {
                        throw new IOException("Input/output error");
                    }
                    Object result = method.invoke(real, arguments);
                    return result instanceof DiskFile file ? withFailingSector(DiskFile.class, file) : result;
                }));
    }
}
