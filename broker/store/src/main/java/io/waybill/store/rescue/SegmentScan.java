package io.waybill.store.rescue;

import io.waybill.core.record.LogRecord;
import io.waybill.store.FileNames;
import io.waybill.store.disk.Disk;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.DamagedStoreException;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.FileImage;
import io.waybill.store.format.Frames;
import io.waybill.store.format.SegmentFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads one segment from end to end, past any damage, and tells what is there. */
final class SegmentScan {

    interface Listener {
        void found(LogRecord record);

        /**
         * What a broken frame still decodes to, which proves nothing.
         *
         * @param whole whether that accounts for exactly the bytes that are broken
         */
        void glimpsed(LogRecord record, boolean whole);
    }

    final String name;
    final long first;

    int salt;
    boolean compacted;

    /** The sequence after its last record, be that readable or not. */
    long until;

    /** Whether it says that another segment follows. */
    boolean ended;

    /** Whether it is the newest, and so damaged that nothing says how far it went. */
    boolean illegible;

    /** The frames that count. */
    final List<FileImage.Run> runs = new ArrayList<>();

    private final DamageReport report;
    private final Listener listener;
    private long next;

    /** {@code until} is {@link Long#MAX_VALUE} for the newest segment, whose last write may be torn. */
    SegmentScan(long first, long until, DamageReport report, Listener listener) {
        this.name = FileNames.segment(first);
        this.first = first;
        this.until = until;
        this.report = report;
        this.listener = listener;
        this.next = first;
    }

    void read(Disk disk) throws IOException {
        FileImage image = FileImage.read(disk, name);
        if (image.unreadableAt() >= 0) {
            damage(image.unreadableAt(), "the disk cannot read it");
        }
        FileHeader header = header(image, disk.describe(name));
        long limit = header == null ? Long.MAX_VALUE : Math.max(header.coversUntil(), first + image.size());
        Predicate<BinaryReader> plausible =
                frame -> SegmentFormat.place(frame) >= first && SegmentFormat.place(frame) < limit;
        salt = header == null ? image.guessSalt(plausible) : header.salt();
        List<FileImage.Run> all = image.runs(salt, plausible);
        int marked = runsUpToLastMark(image, all);
        compacted = header == null ? marked == 0 && !all.isEmpty() : header.coversUntil() != 0;
        if (header != null && compacted) {
            until = header.coversUntil();
        }
        boolean newest = until == Long.MAX_VALUE && !compacted;
        int end = walk(image, newest ? all.subList(0, marked) : all);
        illegible = newest && header == null && marked == 0 && image.size() != FileHeader.BYTES;
        if (newest && !ended) {
            noteTear(image, end);
        } else if (compacted ? end < image.size() : !ended && next < until) {
            broken(image, end, image.size());
        }
        if (until == Long.MAX_VALUE || ended || (compacted && header == null)) {
            until = next;
        }
    }

    private @Nullable FileHeader header(FileImage image, String fileName) throws IOException {
        try {
            return image.header(FileHeader.Kind.SEGMENT, fileName);
        } catch (DamagedStoreException e) {
            damage(0, e.what());
            return null;
        }
    }

    /** A mark proves that all before it was synced. Beyond the run that has the last one lies only a torn write. */
    private int runsUpToLastMark(FileImage image, List<FileImage.Run> all) {
        for (int count = all.size(); count > 0; count--) {
            FileImage.Run run = all.get(count - 1);
            for (int at = run.start(); at < run.end(); ) {
                BinaryReader frame = frameAt(image, at);
                if (SegmentFormat.isMark(frame)) {
                    return count;
                }
                at += Frames.size(frame);
            }
        }
        return 0;
    }

    /** Returns where the frames that count end. */
    private int walk(FileImage image, List<FileImage.Run> found) {
        int at = FileHeader.BYTES;
        for (int i = 0; i < found.size() && !isDone(); i++) {
            FileImage.Run run = found.get(i);
            boolean afterDamage = run.start() > at;
            if (afterDamage) {
                broken(image, at, run.start());
            }
            for (at = run.start(); at < run.end() && !isDone(); ) {
                BinaryReader frame = frameAt(image, at);
                afterDamage = !visit(frame, at, afterDamage);
                at += Frames.size(frame);
            }
            runs.add(new FileImage.Run(run.start(), at));
        }
        return at;
    }

    /** An end mark is never synced, so nothing is asked of what follows a segment's last record. */
    private boolean isDone() {
        return ended || (next >= until && !compacted);
    }

    /** Returns whether the frame made sense. */
    private boolean visit(BinaryReader frame, int offset, boolean afterDamage) {
        try {
            long place = SegmentFormat.place(frame);
            if (place < next || place > until) {
                throw new IllegalArgumentException("a frame is out of its place");
            }
            if (place > next && !compacted && !afterDamage) {
                damage(offset, "the records before " + place + " are missing");
            }
            next = place;
            if (SegmentFormat.isRecord(frame)) {
                next = place + 1;
                listener.found(SegmentFormat.read(frame));
            }
            ended = SegmentFormat.isEndMark(frame);
            return true;
        } catch (IllegalArgumentException e) {
            damage(offset, String.valueOf(e.getMessage()));
            return false;
        }
    }

    private void broken(FileImage image, int start, int end) {
        damage(start, Damage.BROKEN_FRAME);
        for (BinaryReader frame : image.remains(start, end)) {
            LogRecord record = decode(frame);
            if (record != null && record.sequence() >= next && record.sequence() < until) {
                listener.glimpsed(record, !frame.hasMore());
            }
        }
    }

    private void noteTear(FileImage image, int end) {
        for (BinaryReader frame : image.remains(end, image.size())) {
            LogRecord record = decode(frame);
            if (record != null && record.sequence() == next) {
                report.noteHarmless(name + " ends in a torn write at offset " + end + ", which a start cuts off.");
                return;
            }
        }
    }

    private static @Nullable LogRecord decode(BinaryReader frame) {
        try {
            return SegmentFormat.isRecord(frame) ? SegmentFormat.read(frame) : null;
        } catch (IllegalArgumentException tooBroken) {
            return null;
        }
    }

    private BinaryReader frameAt(FileImage image, int offset) {
        return Objects.requireNonNull(image.intactAt(offset, salt));
    }

    private void damage(int offset, String what) {
        report.damage.add(Damage.at(name, offset, what));
    }
}
