package io.waybill.simulation.disk;

import io.waybill.simulation.disk.Inode.Defect;
import io.waybill.simulation.seed.CoverageEvent;
import io.waybill.simulation.seed.SeededRandom;
import io.waybill.store.FileNames;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.Frames;
import io.waybill.store.format.IndexedBlock;
import io.waybill.store.format.SegmentFormat;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/** Flips bits and makes sectors unreadable, wherever the store promises to live with that. */
public final class DiskDamage {

    private static final int SALT_OFFSET = 12;

    /** The kernel fails a whole page for one sector, so that is the least that the log can lose. */
    private static final int PAGE_BYTES = 4096;

    /** So large that none lies within a file. */
    private static final int NO_SECTORS = Integer.MAX_VALUE;

    /** A mark has the sequence 0. */
    private record Frame(long sequence, int from, int until) {}

    private final SimulatedDisk disk;
    private final SeededRandom random;

    /** Of each file that has its contents twice, the copy that may be damaged. */
    private final Map<Inode, Integer> weakCopy = new HashMap<>();

    public DiskDamage(SimulatedDisk disk) {
        this.disk = disk;
        this.random = disk.random;
    }

    /**
     * Damages some of the log before the checkpoint's own record, and tells which records that touches. That one is spared,
     * since a start must find something intact after damage to know where the log ends.
     */
    public void strikeLog(long checkpointed, LongConsumer touched) {
        List<String> segments =
                disk.names().stream().filter(FileNames::isSegment).toList();
        int chosen = random.below(segments.size());
        Inode file = disk.folder.files.get(segments.get(chosen));
        List<Frame> frames = framesUpTo(checkpointed - 1, file.intactBytes());
        if (frames.isEmpty()) {
            return;
        }
        boolean absorbed =
                chosen + 1 < segments.size() && FileNames.firstSequence(segments.get(chosen + 1)) <= checkpointed;
        int end = frames.get(frames.size() - 1).until();
        // A start needs the sector with a segment's header, and every sector of one that it replays.
        Defect defect = strike(file, FileHeader.BYTES, end, absorbed ? PAGE_BYTES : NO_SECTORS);
        disk.coverage.count(defect.mask() == 0 ? CoverageEvent.UNREADABLE_LOG : CoverageEvent.FLIPPED_IN_LOG);
        frames.stream()
                .filter(frame -> frame.sequence() != 0 && defect.touches(frame.from(), frame.until() - frame.from()))
                .forEach(frame -> touched.accept(frame.sequence()));
    }

    /** Damages one copy in the checkpoint or in an index file. */
    public void strikeCopy() {
        List<Inode> mirrored = disk.folder.files.values().stream()
                .filter(file -> file.name.equals(FileNames.CHECKPOINT) || IndexedBlock.fileNumber(file.name) != 0)
                .filter(file -> file.isSynced() && file.size() > 0)
                .toList();
        if (!mirrored.isEmpty()) {
            Inode file = random.pick(mirrored);
            int half = file.size() / 2;
            int from = half * weakCopy.computeIfAbsent(file, first -> random.below(2));
            strike(file, from, from + half, disk.sectorBytes);
            disk.coverage.count(
                    file.name.equals(FileNames.CHECKPOINT)
                            ? CoverageEvent.DAMAGED_CHECKPOINT
                            : CoverageEvent.DAMAGED_INDEX);
        }
    }

    public void healAll() {
        disk.folder.files.values().forEach(file -> file.defects.clear());
    }

    private Defect strike(Inode file, int from, int until, int sectorBytes) {
        int at = random.between(from, until - 1);
        int sector = at - at % sectorBytes;
        Defect defect = sector >= from && sector + sectorBytes <= until && random.oneIn(2)
                ? new Defect(sector, sector + sectorBytes, 0)
                : new Defect(at, at + 1, 1 << random.below(Byte.SIZE));
        file.defects.add(defect);
        return defect;
    }

    /** It ends with a record. */
    private static List<Frame> framesUpTo(long lastRecord, byte[] bytes) {
        List<Frame> frames = new ArrayList<>();
        int whole = 0;
        for (int at = FileHeader.BYTES; at < bytes.length; ) {
            BinaryReader frame = Frames.at(bytes, at, bytes.length);
            if (frame == null
                    || !Frames.isIntact(frame, ByteBuffer.wrap(bytes).getInt(SALT_OFFSET))
                    || SegmentFormat.sequence(frame) > lastRecord) {
                break;
            }
            frames.add(new Frame(SegmentFormat.sequence(frame), at, at + Frames.size(frame)));
            whole = SegmentFormat.isRecord(frame) ? frames.size() : whole;
            at += Frames.size(frame);
        }
        return frames.subList(0, whole);
    }
}
