package io.waybill.simulation.invariant;

import io.waybill.core.state.BrokerState;
import io.waybill.simulation.disk.SimulatedDisk;
import io.waybill.simulation.history.HistoryObserver;

/** A broker that has been empty and quiet for a while keeps only a few segments. */
public record TheStoreShrinks(SimulatedDisk disk, long segmentBytes) implements HistoryObserver {

    /** Three of log since the checkpoint, the one that it starts in, a spare, and up to two not worth a checkpoint. */
    private static final int MAX_SEGMENTS = 8;

    @Override
    public void finished(BrokerState state) {
        if (disk.usedBytes() > MAX_SEGMENTS * segmentBytes + 2 * state.totals().diskBytes()) {
            throw new InvariantViolation(
                    this, disk.usedBytes() + " bytes are left, with segments of " + segmentBytes + ": " + disk.names());
        }
    }
}
