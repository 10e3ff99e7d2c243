package io.waybill.store.rescue;

import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.state.Branch;
import io.waybill.core.state.Snapshot;
import io.waybill.store.FileNames;
import io.waybill.store.disk.Disk;
import io.waybill.store.format.ReadableCheckpoint;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads every frame that a store needs, replays it as a start would, and checks that every message it holds can be
 * read. It goes on past damage, so that it can also save the rest.
 */
public final class StoreVerifier {

    /**
     * Where the end of the log is lost, the sequences go on this far beyond it. Transfers and the ids of redelivered
     * messages are made from sequences, so none may be used twice.
     */
    private static final long SKIPPED_SEQUENCES = 1L << 32;

    private final Disk disk;
    private final IntFunction<ByteBuffer> memory;
    private final DamageReport report = new DamageReport();
    private final ReadableLog log;
    private final Map<Integer, BacklogDefinition> definitions = new HashMap<>();
    private final SalvageReplay replay;
    private final SalvagePlan plan;
    private final long logUntil;

    /** Whether the files say which records the store had dropped on purpose. */
    private boolean hasBase;

    private boolean rebuiltAny;

    /** Throws only if it cannot tell: a file cannot be opened, or is of a later format. */
    public StoreVerifier(Disk disk, LogEvidence evidence, IntFunction<ByteBuffer> memory) throws IOException {
        this.disk = disk;
        this.memory = memory;
        this.log = new ReadableLog(disk, report);
        ReadableCheckpoint checkpoint = new CheckpointScan(disk, report).read();
        Snapshot.Tables tables = checkpoint == null ? null : checkpoint.tables();
        scan(checkpoint);
        logUntil = findEnd(tables == null ? 0 : tables.sequence(), evidence);
        if (report.damage.count() > 0) {
            log.consult(evidence);
        }
        definitions.putAll(evidence.backlogs());
        definitions.putAll(log.createdBacklogs);
        if (checkpoint != null) {
            checkpoint.backlogs().forEach(image -> definitions.put(image.id(), image.definition()));
        }
        replay = checkpoint == null || tables == null ? newReplay(report) : restore(checkpoint, tables, evidence);
        long from = replay.salvage.state.sequence() + 1;
        if (!hasBase) {
            replay.expectCompaction(evidence.committed(), message -> false);
        }
        replay.run(log.until());
        noteGaps();
        plan = new SalvagePlan(replay, log, definitions, report, from);
        boolean liveUnknown = rebuiltAny || !hasBase;
        plan.run(
                evidence,
                sequence -> (hasBase && sequence >= from) || (liveUnknown && log.glimpsedSends.containsKey(sequence)));
        if (liveUnknown && report.damage.listed().stream().anyMatch(each -> FileNames.isSegment(each.file()))) {
            report.notes.add(
                    "Both the checkpoint and a segment are damaged, so more messages may be lost than are listed.");
            plan.lostIds.noteUnknown();
        }
        if (plan.lostIds.areSomeUnknown()) {
            report.notes.add("Not every lost message's id is certain. So that each can be sent again, the broker"
                    + " recognises a resend only of a message that is still in the log.");
        }
    }

    /** Whether the folder has any of a store's files. */
    public static boolean isStore(Disk disk) throws IOException {
        return disk.list().stream().anyMatch(FileNames::isOfStore);
    }

    public DamageReport report() {
        return report;
    }

    /** Writes what is left as a new store, all but {@link NewStore#finish}. */
    public void saveTo(NewStore target) throws IOException {
        new StoreWriter(replay, log, plan.lostIds, definitions.keySet()).write(target);
    }

    private void scan(@Nullable ReadableCheckpoint checkpoint) throws IOException {
        NavigableSet<Long> files = new TreeSet<>();
        disk.list().stream().filter(FileNames::isSegment).forEach(name -> files.add(FileNames.firstSequence(name)));
        Snapshot.Tables tables = checkpoint == null ? null : checkpoint.tables();
        long[] manifest = checkpoint == null ? null : checkpoint.manifest();
        hasBase = tables != null;
        if (tables != null && manifest != null && manifest.length >= 2) {
            log.scan(files, manifest);
            if (log.isCompactedFrom(manifest[manifest.length - 2])) {
                report.damage.add(new Damage(FileNames.CHECKPOINT, null, "is older than the log"));
            }
        } else if (checkpoint != null) {
            log.scan(files, tables == null ? Long.MAX_VALUE : tables.sequence());
        } else {
            // A young store has no checkpoint yet, and all of its log.
            log.scan(files, files.contains(1L) ? 1 : Long.MAX_VALUE);
            hasBase = files.contains(1L) && !log.isCompactedFrom(1);
            if (!hasBase) {
                report.damage.add(Damage.missing(FileNames.CHECKPOINT));
            } else if (report.damage.listed().stream().anyMatch(each -> each.offset() == null)) {
                report.notes.add("There is no checkpoint. If there was one, then that is what is missing, and the"
                        + " missing segments may have held nothing that was still needed.");
            }
        }
    }

    /** Returns the sequence after the last record that is known to have existed. */
    private long findEnd(long checkpointed, LogEvidence evidence) {
        long until = Math.max(log.until(), Math.max(checkpointed + 1, evidence.until()));
        boolean cutShort = until > log.until() && !log.isEndLost();
        if (cutShort) {
            String proof = until == checkpointed + 1 ? "the checkpoint" : "the trace";
            report.damage.add(new Damage(
                    log.fileOf(until),
                    null,
                    "ends before record " + log.until() + ", but " + proof + " has seen record " + (until - 1)));
        }
        log.reach(cutShort || log.isEndLost() ? until + SKIPPED_SEQUENCES : until);
        return until;
    }

    private SalvageReplay restore(ReadableCheckpoint checkpoint, Snapshot.Tables tables, LogEvidence evidence)
            throws IOException {
        SalvageReplay restored = newReplay(report);
        try {
            if (!checkpoint.isWhole()) {
                CheckpointRepair repair =
                        new CheckpointRepair(checkpoint, tables, log, newReplay(new DamageReport()), report);
                repair.restore(restored, evidence.committed());
                rebuiltAny = repair.hasRebuiltAny();
            } else {
                restored.salvage.state.restore(tables);
                checkpoint.forEachEntry(restored.salvage.state::restore);
            }
            return restored;
        } catch (IllegalArgumentException | IllegalStateException | IndexOutOfBoundsException e) {
            report.damage.add(new Damage(FileNames.CHECKPOINT, null, "makes no sense: " + e.getMessage()));
            hasBase = false;
            return newReplay(report);
        }
    }

    private SalvageReplay newReplay(DamageReport into) {
        return new SalvageReplay(new SalvageState(memory, definitions), log, into);
    }

    private void noteGaps() {
        if (replay.gaps.isEmpty()) {
            return;
        }
        if (hasBase) {
            replay.gaps.forEach((first, until) ->
                    report.lostRecords.add(new DamageReport.Records(first, until > logUntil ? null : until - 1)));
        } else {
            report.notes.add("Without a checkpoint, every message in the log counts as waiting unless the log still has"
                    + " its end. Empty queues and durable subscriptions, pauses, prepared transactions and transfers may be"
                    + " lost, and a missing segment cannot be told from one that was no longer needed.");
        }
        if (report.damage.count() == 0) {
            long first = replay.gaps.firstKey();
            report.damage.add(new Damage(log.fileOf(first), null, "lacks record " + first));
        }
        for (Branch branch : replay.hasLostOnlySends()
                ? List.<Branch>of()
                : replay.salvage.state.transactions().prepared()) {
            if (!replay.setAside.contains(branch.transaction())) {
                report.notes.add(
                        "The transaction " + branch.name() + " is in doubt, but a lost record may have decided it.");
            }
        }
    }
}
