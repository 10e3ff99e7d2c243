package io.waybill.simulation.process;

import io.waybill.simulation.disk.DiskInterceptor.Operation;
import io.waybill.simulation.seed.Coverage;
import io.waybill.simulation.seed.CoverageEvent;

/** Tells from the store's disk operations what it is doing. */
final class StoreActivity {

    private static final String CHECKPOINT = "checkpoint.tmp";
    private static final String COMPACTION = "compaction.tmp";

    private final SimulatedThreads threads;
    private final Coverage coverage;
    /** The file that the upkeep thread created last in its present task. */
    private String making = "";

    private int segmentsCopied;

    StoreActivity(SimulatedThreads threads, Coverage coverage) {
        this.threads = threads;
        this.coverage = coverage;
    }

    void saw(Operation operation, String file) {
        if (threads.current == threads.upkeep) {
            sawUpkeep(operation, file);
        } else if (operation == Operation.READ && threads.current == threads.reader) {
            coverage.count(CoverageEvent.BODY_READ_FROM_DISK);
        } else if (operation == Operation.SYNC && threads.current != null) {
            coverage.count(threads.current == threads.engine ? CoverageEvent.INLINE_SYNC : CoverageEvent.WRITER_SYNC);
        }
    }

    void sawCrash() {
        if (threads.upkeep.isBusy() && making.equals(CHECKPOINT)) {
            coverage.count(CoverageEvent.CRASH_IN_CHECKPOINT);
        } else if (threads.upkeep.isBusy() && making.equals(COMPACTION)) {
            coverage.count(CoverageEvent.CRASH_IN_COMPACTION);
        }
    }

    private void sawUpkeep(Operation operation, String file) {
        if (operation == Operation.CREATE) {
            making = file;
            segmentsCopied = 0;
        } else if (operation == Operation.OPEN) {
            segmentsCopied++;
        } else if (operation == Operation.RENAME && file.equals(CHECKPOINT)) {
            coverage.count(CoverageEvent.CHECKPOINT);
        } else if (operation == Operation.RENAME && file.equals(COMPACTION)) {
            coverage.count(segmentsCopied > 1 ? CoverageEvent.SEGMENTS_MERGED : CoverageEvent.COMPACTION);
        } else if (operation == Operation.RENAME) {
            coverage.count(CoverageEvent.SEGMENT_RECYCLED);
        }
    }
}
