package io.waybill.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.raftlog.segmented.LogSegmentStartEnd;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.SizeInBytes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ratis itself writes and reads the file, so a release of it with another layout fails here. */
class RatisFilesTest {
    private static final UUID CLUSTER = new UUID(1, 1);
    private static final int ENTRY_BYTES = 1000;

    @TempDir
    Path data;

    private RatisFiles files;
    private Path log;

    @BeforeEach
    void writeEntriesFiveToSevenAndLeaveZerosAfterThem() throws IOException {
        NodeFolder folder = new NodeFolder(data, "broker", "a");
        folder.save(folder.identity().in(CLUSTER, List.of()));
        files = new RatisFiles(folder);
        log = Files.createDirectories(folder.log().resolve(CLUSTER + "/current"))
                .resolve("log_inprogress_5");
        StateMachineLogEntryProto.Builder body =
                StateMachineLogEntryProto.newBuilder().setLogData(ByteString.copyFromUtf8("x".repeat(ENTRY_BYTES)));
        try (var out = new SegmentedRaftLogOutputStream(
                log.toFile(), false, 1 << 20, 4096, ByteBuffer.allocateDirect(1 << 16))) {
            for (int index = 5; index <= 7; index++) {
                out.write(LogEntryProto.newBuilder()
                        .setTerm(1)
                        .setIndex(index)
                        .setStateMachineLogEntry(body)
                        .build());
            }
        }
        Files.write(log, Arrays.copyOf(Files.readAllBytes(log), 8 * ENTRY_BYTES));
    }

    @Test
    void aWholeLogIsLeftAsItIs() throws IOException {
        files.cutTornTail(AppliedPosition.start(0));

        assertThat(log).hasSize(8 * ENTRY_BYTES);
        assertThat(readByRatis()).containsExactly(5L, 6L, 7L);
    }

    @Test
    void theOpenFileIsWrittenAgainInCaseItsLastSyncFailed() throws IOException {
        byte[] before = Files.readAllBytes(log);
        Files.setLastModifiedTime(log, FileTime.fromMillis(0));

        files.cutTornTail(new AppliedPosition(1, 7, 0));

        assertThat(Files.getLastModifiedTime(log)).isGreaterThan(FileTime.fromMillis(0));
        assertThat(log).hasBinaryContent(before);
    }

    @Test
    void aTornEntryIsCutWithAllThatFollowsIt() throws IOException {
        loseASectorOfEntrySix();
        assertThatIOException().isThrownBy(this::readByRatis);

        files.cutTornTail(new AppliedPosition(1, 5, 0));

        assertThat(readByRatis()).containsExactly(5L);
    }

    @Test
    void anEntryThatTheStoreHasWasNotTornAndStaysAnError() throws IOException {
        loseASectorOfEntrySix();

        files.cutTornTail(new AppliedPosition(1, 6, 0));

        assertThatIOException().isThrownBy(this::readByRatis);
    }

    private void loseASectorOfEntrySix() throws IOException {
        byte[] bytes = Files.readAllBytes(log);
        Arrays.fill(bytes, 1536, 2048, (byte) 0);
        Files.write(log, bytes);
    }

    private List<Long> readByRatis() throws IOException {
        List<Long> indexes = new ArrayList<>();
        LogSegmentStartEnd range = LogSegmentPath.matchLogSegment(log).getStartEnd();
        LogSegment.readSegmentFile(
                log.toFile(),
                range,
                SizeInBytes.ONE_MB,
                CorruptionPolicy.EXCEPTION,
                null,
                entry -> indexes.add(entry.getIndex()));
        return indexes;
    }
}
