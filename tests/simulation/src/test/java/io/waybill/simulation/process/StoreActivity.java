package io.waybill.simulation.process;

import io.waybill.simulation.disk.DiskInterceptor.Operation;
import io.waybill.simulation.seed.Coverage;
import io.waybill.simulation.seed.CoverageEvent;

/** Tells from the store's disk operations what it is doing. */
final class StoreActivity {

    private static final String CHECKPOINT = "checkpoint.tmp";
    private static final String COMPACTION = "compaction.tmp";

    private final SimulatedThreads threads;
    private final Coverage tally;
    /** The file that the upkeep thread created last in its present task. */
    private String making = "";

    private int segmentsCopied;

    StoreActivity(SimulatedThreads threads, Coverage tally) {
        this.threads = threads;
        this.tally = tally;
    }

    void saw(Operation operation, String file) {
        if (threads.current == threads.upkeep) {
            sawUpkeep(operation, file);
        } else if (operation == Operation.READ && threads.current == threads.reader) {
            tally.count(CoverageEvent.BODY_READ_FROM_DISK);
        } else if (operation == Operation.SYNC && threads.current != null) {
            tally.count(threads.current == threads.engine ? CoverageEvent.INLINE_SYNC : CoverageEvent.WRITER_SYNC);
        }
    }

    void sawCrash() {
        if (threads.upkeep.isBusy() && making.equals(CHECKPOINT)) {
            tally.count(CoverageEvent.CRASH_IN_CHECKPOINT);
        } else if (threads.upkeep.isBusy() && making.equals(COMPACTION)) {
            tally.count(CoverageEvent.CRASH_IN_COMPACTION);
        }
    }

    private void sawUpkeep(Operation operation, String file) {
        if (operation == Operation.CREATE) {
            making = file;
            segmentsCopied = 0;
        } else if (operation == Operation.OPEN) {
            segmentsCopied++;
        } else if (operation == Operation.RENAME && file.equals(CHECKPOINT)) {
            tally.count(CoverageEvent.CHECKPOINT);
        } else if (operation == Operation.RENAME && file.equals(COMPACTION)) {
            tally.count(segmentsCopied > 1 ? CoverageEvent.SEGMENTS_MERGED : CoverageEvent.COMPACTION);
        } else if (operation == Operation.RENAME) {
            tally.count(CoverageEvent.SEGMENT_RECYCLED);
        }
    }
}
