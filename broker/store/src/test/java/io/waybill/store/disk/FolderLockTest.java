package io.waybill.store.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderLockTest {

    private static final String LOCKED = "locked";

    /** Another process, which says how its attempt went and holds on until its input ends. */
    static final class Rival {
        public static void main(String[] args) throws IOException {
            try (FolderLock lock = FolderLock.take(Path.of(args[0]))) {
                System.out.println(LOCKED);
                System.in.readAllBytes();
            } catch (IOException refusal) {
                System.out.println(refusal.getMessage());
            }
        }
    }

    @TempDir
    Path folder;

    @Test
    void anotherProcessIsKeptOutUntilTheHolderIsKilled() throws Exception {
        Process rival = startRival();
        try {
            assertThat(rival.inputReader(UTF_8).readLine()).isEqualTo(LOCKED);
            assertThatThrownBy(() -> FolderLock.take(folder))
                    .hasMessageContaining(folder.toRealPath() + " is locked")
                    .hasMessageContaining("process " + rival.pid());
        } finally {
            rival.destroyForcibly().waitFor();
        }
        assertThatCode(() -> FolderLock.take(folder).close()).doesNotThrowAnyException();
    }

    @Test
    void aSecondAttemptInTheSameProcessIsRefusedAndLeavesTheLockInPlace() throws Exception {
        try (FolderLock lock = FolderLock.take(folder)) {
            assertThatThrownBy(() -> FolderLock.take(folder.resolve("."))).hasMessageContaining("is locked");

            Process rival = startRival();
            try {
                assertThat(rival.inputReader(UTF_8).readLine()).contains("is locked");
            } finally {
                rival.destroyForcibly().waitFor();
            }
        }
        assertThatCode(() -> FolderLock.take(folder).close()).doesNotThrowAnyException();
    }

    private Process startRival() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return new ProcessBuilder(
                        java, "-cp", System.getProperty("java.class.path"), Rival.class.getName(), folder.toString())
                .start();
    }
}
