package io.waybill.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.store.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test leaves the folder as a crash would, and then starts on it. */
class SnapshotInstallerTest {
    private static final UUID CLUSTER = new UUID(1, 1);
    private static final AppliedPosition OLD = new AppliedPosition(1, 10, 100);
    private static final AppliedPosition NEW = new AppliedPosition(2, 50, 900);
    private static final String OLD_SEGMENT = "0000000000000000001.log";
    private static final String NEW_SEGMENT = "0000000000000000800.log";

    @TempDir
    Path data;

    private Path raft;
    private SnapshotInstaller installer;

    @BeforeEach
    void downloadOverAnOldStore() throws IOException {
        NodeFolder folder = new NodeFolder(data, "broker", "a");
        folder.save(folder.identity().in(CLUSTER, List.of()));
        folder.save(OLD);
        raft = Files.createDirectories(folder.log().resolve(CLUSTER + "/current"));
        Files.createDirectories(data.resolve("trace"));
        for (Path file : List.of(
                data.resolve(OLD_SEGMENT),
                data.resolve("checkpoint"),
                data.resolve("trace/old"),
                data.resolve("notes.txt"),
                raft.resolve("log_0-9"),
                raft.resolve("raft-meta"))) {
            Files.writeString(file, "old");
        }
        installer = new SnapshotInstaller(folder);
        installer.begin(0);
        for (String name : List.of(NEW_SEGMENT, "checkpoint", "trace/new")) {
            installer.create(name).close();
        }
    }

    @Test
    void aCopyThatIsNotWholeChangesNothing() throws IOException {
        assertThat(start().position()).isEqualTo(OLD);
        assertThat(namesIn(data)).containsExactly(OLD_SEGMENT, "checkpoint", "cluster", "notes.txt", "trace");
        assertThat(data.resolve("checkpoint")).hasContent("old");
        assertThat(data.resolve("cluster/incoming")).doesNotExist();
    }

    @Test
    void aWholeCopyReplacesTheStoreTheTraceAndTheLogButNotTheVote() throws IOException {
        installer.accept(NEW, false);
        assertInstalled();
        assertThat(namesIn(raft)).containsExactly("raft-meta");
    }

    @Test
    void aLogThatReachesPastTheCopyStays() throws IOException {
        installer.accept(NEW, true);
        assertInstalled();
        assertThat(namesIn(raft)).containsExactly("log_0-9", "raft-meta");
    }

    @Test
    void aCrashAmidDeletingIsFinished() throws IOException {
        installer.accept(NEW, false);
        Files.delete(data.resolve(OLD_SEGMENT));
        assertInstalled();
    }

    @Test
    void aCrashAmidMovingDeletesNothingOfTheCopy() throws IOException {
        installer.accept(NEW, false);
        for (String name : List.of(OLD_SEGMENT, "checkpoint", "trace/old")) {
            Files.delete(data.resolve(name));
        }
        Path copy = data.resolve("cluster/incoming");
        Files.move(copy.resolve("whole"), copy.resolve("cleared"));
        Files.move(copy.resolve(NEW_SEGMENT), data.resolve(NEW_SEGMENT));
        assertInstalled();
    }

    private void assertInstalled() throws IOException {
        start();
        assertThat(start().position()).isEqualTo(NEW);
        assertThat(namesIn(data)).containsExactly(NEW_SEGMENT, "checkpoint", "cluster", "notes.txt", "trace");
        assertThat(data.resolve("checkpoint")).isEmptyFile();
        assertThat(namesIn(data.resolve("trace"))).containsExactly("new");
    }

    private NodeFolder start() throws IOException {
        NodeFolder folder = new NodeFolder(data, "broker", "a");
        new SnapshotInstaller(folder).install();
        return folder;
    }

    private static List<String> namesIn(Path folder) throws IOException {
        return LocalDisk.at(folder).list();
    }
}
