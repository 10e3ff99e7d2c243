package io.waybill.trace.history;

import io.waybill.core.policy.TracePolicy;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryReader;
import io.waybill.trace.fact.Fact;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The trace's folder: sealed files, and one that is written. One thread uses it. After a failure it must be closed, and
 * opening it again repairs it, as after a crash.
 *
 * <p>History ages only by the time that a running broker has measured. A wrong time of day cannot be told from a long
 * stop, and must not delete it.
 */
public final class HistoryStore implements Closeable {

    private static final Logger LOG = LoggerFactory.getLogger(HistoryStore.class);

    private static final long MAX_FILE_BYTES = 16 << 20;
    /** Age and size are shed a file at a time, so one file is at most this part of either. */
    private static final int MIN_FILES = 16;
    /** What stays even on a full disk, so that refused sends can be explained: this part of it, up to a limit. */
    private static final int FLOOR_PART_OF_DISK = 128;

    private static final long MAX_FLOOR_BYTES = 4 << 20;
    /** A crash forgets at most this part of {@code max-age} of how far the files have aged. */
    private static final int SAVES_PER_MAX_AGE = 1024;

    private static final long MIN_SAVE_PERIOD_MS = 1000;

    private static final String SET_ASIDE = ".set-aside";

    private final Disk disk;
    private final TracePolicy policy;
    private final LongSupplier wantedFreeBytes;
    private final List<HistoryFile> sealed = new ArrayList<>();
    private final Clocks clocks;
    /** By each file's first record, the elapsed time at its last fact. That can lie before this process began. */
    private final Map<Long, Long> lastFactAtMs = new HashMap<>();

    private final Map<String, Long> searchableFrom;
    private long firstFactAtMs;
    private long savedAtMs;
    private ActiveFile open;
    private long allowedBytes;

    /** {@code logUntil} is the sequence after the last record that the log has committed. */
    public HistoryStore(Disk disk, TracePolicy policy, LongSupplier wantedFreeBytes, long logUntil, Clocks clocks)
            throws IOException {
        this.disk = disk;
        this.clocks = clocks;
        this.policy = policy;
        this.wantedFreeBytes = wantedFreeBytes;
        List<String> names = new ArrayList<>(disk.list());
        names.removeIf(name -> !HistoryFormat.isHistory(name));
        // Repairs need room, and on a full disk the oldest files would go a moment later anyway.
        while (names.size() > 1 && disk.usableBytes() < floorBytes()) {
            disk.delete(names.remove(0));
        }
        for (String name : names) {
            adopt(name, logUntil);
        }
        HistoryFile last = sealed.isEmpty() ? null : sealed.get(sealed.size() - 1);
        if (last != null && last.until() == last.first()) {
            sealed.remove(sealed.size() - 1);
        }
        this.open = last == null ? ActiveFile.create(disk, 1, clocks.wallMs().getAsLong()) : following(last);
        measure(open.written().bytes());

        HistoryMetadata known = HistoryMetadata.read(disk);
        this.savedAtMs = elapsedMs();
        sealed.forEach(file -> lastFactAtMs.put(
                file.first(), savedAtMs - known.agesMs().getOrDefault(HistoryMetadata.nameOf(file), 0L)));
        long next = writtenUntil();
        this.searchableFrom = policy.search().stream()
                .distinct()
                .collect(Collectors.toUnmodifiableMap(
                        name -> name,
                        name -> Math.min(next, known.searchableFrom().getOrDefault(name, next))));
        if (!searchableFrom.equals(known.searchableFrom())) {
            save();
        }
    }

    /** The first record that it has not written. */
    public long writtenUntil() {
        return open.written().until();
    }

    /** The time of the last thing that it has written. */
    public long latestMs() {
        return open.written().latestMs();
    }

    /** What has been written so far, for any thread. */
    public HistorySnapshot history() {
        List<HistoryFile> files = new ArrayList<>(sealed);
        files.add(open.written());
        return new HistorySnapshot(disk, files, searchableFrom);
    }

    /** Keeps an actor or a backlog that no fact has mentioned yet, so that it can be looked up after a crash. */
    public void addName(Object name) {
        open.offsetOf(name);
    }

    public void add(Fact fact) {
        open.add(fact);
    }

    /** Follows the facts of each record, if it has any. A record is never split between blocks. */
    public void endRecord(long sequence) throws IOException {
        if (open.endRecord(sequence)) {
            flush();
        }
    }

    public void flush() throws IOException {
        flushOpenFile();
        if (open.isFull(Math.min(MAX_FILE_BYTES, allowedBytes / MIN_FILES))) {
            roll();
            shed();
        }
    }

    public void sync() throws IOException {
        flush();
        open.sync();
    }

    /** Drops what is too old, and what the size limit or the disk has no room for. */
    public void trim() throws IOException {
        long nowMs = elapsedMs();
        measure(open.written().bytes());
        if (open.written().bytes() > allowedBytes / 2
                || (hasFacts() && nowMs - firstFactAtMs > policy.maxAgeMs() / MIN_FILES)) {
            roll();
        }
        shed();
        if (nowMs - savedAtMs >= Math.max(MIN_SAVE_PERIOD_MS, policy.maxAgeMs() / SAVES_PER_MAX_AGE)) {
            save();
        }
    }

    /** Spares the next start a repair. Nothing can be added after it. */
    public void seal() throws IOException {
        flushOpenFile();
        open.seal();
        save();
    }

    @Override
    public void close() throws IOException {
        open.close();
    }

    private void adopt(String name, long logUntil) throws IOException {
        try (DiskFile file = disk.open(name)) {
            if (file.size() < HistoryFormat.HEADER_BYTES) {
                // A crash came as it was being made.
                disk.delete(name);
                return;
            }
            HistoryFile found = read(file, HistoryFormat.first(name));
            if (found.until() > logUntil) {
                throw new IllegalArgumentException(
                        "it is ahead of the store, which must have been replaced or restored");
            }
            BinaryReader.require(found.until() >= found.first(), "it ends before it starts");
            sealed.add(found);
        } catch (IllegalArgumentException e) {
            LOG.warn(
                    "Setting {} aside as *{}, which can be deleted: {}",
                    disk.describe(name),
                    SET_ASIDE,
                    e.getMessage());
            disk.rename(name, name + SET_ASIDE);
        }
    }

    private static HistoryFile read(DiskFile file, long first) throws IOException {
        long sinceMs = HistoryFormat.readHeader(file, first);
        try {
            return FileFooter.read(file, first, sinceMs);
        } catch (IllegalArgumentException unsealed) {
            return FileFooter.rebuild(file, first, sinceMs);
        }
    }

    private void roll() throws IOException {
        flushOpenFile();
        HistoryFile finished = open.seal();
        open.close();
        open = following(finished);
        sealed.add(finished);
    }

    /** A time from a clock that was ahead is not handed on. */
    private ActiveFile following(HistoryFile last) throws IOException {
        return ActiveFile.create(
                disk, last.until(), Math.min(last.latestMs(), clocks.wallMs().getAsLong()));
    }

    private void flushOpenFile() throws IOException {
        long until = writtenUntil();
        boolean hadFacts = hasFacts();
        open.flush();
        if (writtenUntil() > until) {
            long nowMs = elapsedMs();
            lastFactAtMs.put(open.written().first(), nowMs);
            firstFactAtMs = hadFacts ? firstFactAtMs : nowMs;
        }
    }

    private boolean hasFacts() {
        return open.written().earliestMs() != Long.MAX_VALUE;
    }

    private long elapsedMs() {
        return clocks.elapsedMs().getAsLong();
    }

    private long ageMs(HistoryFile file) {
        long nowMs = elapsedMs();
        return nowMs - lastFactAtMs.getOrDefault(file.first(), nowMs);
    }

    private void save() {
        Map<String, Long> agesMs = new HashMap<>();
        history().files().forEach(file -> agesMs.put(HistoryMetadata.nameOf(file), ageMs(file)));
        new HistoryMetadata(agesMs, searchableFrom).writeIfPossible(disk);
        savedAtMs = elapsedMs();
    }

    private void shed() throws IOException {
        // The open file and its footer get their room beforehand, so that the limit holds at all times.
        long roomForSealed =
                allowedBytes - Math.max(open.written().bytes(), 2 * Math.min(MAX_FILE_BYTES, allowedBytes / MIN_FILES));
        long bytes = sealedBytes();
        while (!sealed.isEmpty() && (bytes > roomForSealed || ageMs(sealed.get(0)) > policy.maxAgeMs())) {
            disk.delete(sealed.get(0).name());
            lastFactAtMs.remove(sealed.get(0).first());
            bytes -= sealed.remove(0).bytes();
        }
    }

    private void measure(long openBytes) throws IOException {
        long spareBytes = disk.usableBytes() + sealedBytes() + openBytes - wantedFreeBytes.getAsLong();
        allowedBytes = Math.min(policy.maxBytes(), Math.max(floorBytes(), spareBytes));
    }

    private long floorBytes() throws IOException {
        return Math.min(MAX_FLOOR_BYTES, disk.totalBytes() / FLOOR_PART_OF_DISK);
    }

    private long sealedBytes() {
        return sealed.stream().mapToLong(HistoryFile::bytes).sum();
    }
}
