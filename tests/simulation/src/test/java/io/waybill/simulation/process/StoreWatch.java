package io.waybill.simulation.process;

import io.waybill.simulation.chance.Event;
import io.waybill.simulation.chance.Tally;
import io.waybill.simulation.disk.Interference.Operation;

/** Tells from the store's disk operations what it is doing. */
final class StoreWatch {

    private static final String CHECKPOINT = "checkpoint.tmp";
    private static final String COMPACTION = "compaction.tmp";

    private final Threads threads;
    private final Tally tally;
    /** The file that the upkeep thread created last in its present task. */
    private String making = "";

    private int segmentsCopied;

    StoreWatch(Threads threads, Tally tally) {
        this.threads = threads;
        this.tally = tally;
    }

    void saw(Operation operation, String file) {
        if (threads.current == threads.upkeep) {
            sawUpkeep(operation, file);
        } else if (operation == Operation.READ && threads.current == threads.reader) {
            tally.count(Event.BODY_READ_FROM_DISK);
        } else if (operation == Operation.SYNC && threads.current != null) {
            tally.count(threads.current == threads.engine ? Event.INLINE_SYNC : Event.WRITER_SYNC);
        }
    }

    void sawCrash() {
        if (threads.upkeep.isBusy() && making.equals(CHECKPOINT)) {
            tally.count(Event.CRASH_IN_CHECKPOINT);
        } else if (threads.upkeep.isBusy() && making.equals(COMPACTION)) {
            tally.count(Event.CRASH_IN_COMPACTION);
        }
    }

    private void sawUpkeep(Operation operation, String file) {
        if (operation == Operation.CREATE) {
            making = file;
            segmentsCopied = 0;
        } else if (operation == Operation.OPEN) {
            segmentsCopied++;
        } else if (operation == Operation.RENAME && file.equals(CHECKPOINT)) {
            tally.count(Event.CHECKPOINT);
        } else if (operation == Operation.RENAME && file.equals(COMPACTION)) {
            tally.count(segmentsCopied > 1 ? Event.SEGMENTS_MERGED : Event.COMPACTION);
        } else if (operation == Operation.RENAME) {
            tally.count(Event.SEGMENT_RECYCLED);
        }
    }
}
