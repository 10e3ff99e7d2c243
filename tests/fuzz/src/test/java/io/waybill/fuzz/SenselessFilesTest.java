package io.waybill.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.waybill.core.record.Arrival;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Snapshot;
import io.waybill.core.state.Snapshot.BacklogImage;
import io.waybill.core.state.Snapshot.ProducerImage;
import io.waybill.core.state.Snapshot.TransactionImage;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.CheckpointWriter;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.SegmentFormat;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A store's file that passes its checksums and makes no sense is called damaged, with its name and offset. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SenselessFilesTest {
    private static final SampleStore LOG = new SampleStore(false);
    private static final SampleStore CHECKPOINTED = new SampleStore(true);
    private static final long NEXT = SampleStore.changes().size() + 1L;
    private static final long[] NONE = {};
    private static final long[] MANIFEST = {1, Long.MAX_VALUE};

    static Stream<Arguments> records() {
        Arrival begun = new Arrival("peer", 0, false, null, "account", 1);
        return Stream.of(
                arguments(
                        NEXT,
                        new Change.AttemptEnded(new EntryRefs(1, NONE, NONE), Attempts.NONE, false, 0),
                        "about one entry"),
                arguments(NEXT, new Change.Settled(new EntryRefs(1, new long[] {1}, NONE)), "differ in number"),
                arguments(
                        NEXT,
                        new Change.Stored(SampleMessages.message(1), true, 1, new int[0], 0, null, 0, begun),
                        "an inbound transfer has no backlog"),
                arguments(NEXT, new Change.Replayed(3, 3), "cannot be replayed"),
                arguments(1, new Change.ActorLeft(), "record 1 stands where record " + NEXT + " belongs"));
    }

    @ParameterizedTest
    @MethodSource("records")
    void aRecordThatCouldNotHaveBeenDecided(long sequence, Change change, String cause) throws IOException {
        BinaryWriter record = new BinaryWriter();
        SegmentFormat.write(record, new LogRecord(sequence, 1, 0, Reason.REQUESTED, change), 0);
        ArrayDisk.File frame = new ArrayDisk.File();
        record.writeTo(frame, 0);

        assertThat(refusalOfLogEndingIn(ChecksummedFrames.strip(frame.bytes, 0)))
                .startsWith("the store is damaged: " + SampleStore.SEGMENT + " at offset ")
                .contains(cause);
    }

    @Test
    void aRecordThatEndsBeforeItsSequence() throws IOException {
        assertThat(refusalOfLogEndingIn(InputSplitter.join(List.of(new byte[] {1}, new byte[0]))))
                .contains(" at offset ", "a number does not end");
    }

    static Stream<Arguments> checkpoints() {
        var endless = new TransactionImage(1, List.of(new ProducerImage("p", new long[] {0, Long.MAX_VALUE})), null);
        return Stream.of(
                arguments(tables(List.of(), List.of(), List.of()), NONE, "list of segments"),
                arguments(tables(List.of(), List.of(), List.of()), new long[] {1, 2}, "list of segments"),
                arguments(
                        tables(List.of(), List.of(), List.of()),
                        new long[] {Long.MIN_VALUE, Long.MAX_VALUE},
                        "list of segments"),
                arguments(tables(List.of(queue(Long.MAX_VALUE)), List.of(), List.of()), MANIFEST, "out of range"),
                arguments(
                        tables(List.of(), List.of(new ProducerImage("p", new long[] {1})), List.of()),
                        MANIFEST,
                        "runs make no sense"),
                arguments(tables(List.of(), List.of(), List.of(endless)), MANIFEST, "more messages than the log"));
    }

    @ParameterizedTest
    @MethodSource("checkpoints")
    void aCheckpointWhosePartsDoNotFit(Snapshot.Tables tables, long[] manifest, String cause) throws IOException {
        ArrayDisk.File file = new ArrayDisk.File();
        CheckpointWriter writer = new CheckpointWriter(file, FileHeader.FIRST_VERSION);
        writer.writeWhole(new Snapshot(tables, List.of()), (section, entry) -> entry);
        writer.finish(manifest);

        assertThat(CHECKPOINTED.refusalWith(
                        SampleStore.CHECKPOINT, ChecksummedFrames.strip(file.bytes, FileHeader.BYTES)))
                .startsWith("the store is damaged: checkpoint at offset ")
                .contains(cause);
    }

    private static String refusalOfLogEndingIn(byte[] frames) throws IOException {
        List<byte[]> sound = InputSplitter.split(LOG.seed(SampleStore.SEGMENT));
        List<byte[]> pieces = Stream.concat(sound.stream().limit(sound.size() - 1L), Stream.of(frames))
                .toList();
        return LOG.refusalWith(SampleStore.SEGMENT, InputSplitter.join(pieces));
    }

    private static Snapshot.Tables tables(
            List<BacklogImage> backlogs, List<ProducerImage> producers, List<TransactionImage> transactions) {
        return new Snapshot.Tables(1, "id", 1, backlogs, List.of(), List.of(), producers, transactions, List.of());
    }

    private static BacklogImage queue(long nextPosition) {
        return new BacklogImage(1, BacklogDefinition.queue(SampleMessages.ORDERS), nextPosition, 0, 0, List.of());
    }
}
