package io.waybill.simulation.process;

import io.waybill.core.port.SegmentStore;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.Snapshot;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Consumer;

/** The real store, for those who change one thing about it. */
public class ForwardingStore implements SegmentStore {

    private final SegmentStore real;

    protected ForwardingStore(SegmentStore real) {
        this.real = real;
    }

    @Override
    public void read(long[] sequences, Consumer<Map<Long, LogRecord>> done) {
        real.read(sequences, done);
    }

    @Override
    public long roomBytes() {
        return real.roomBytes();
    }

    @Override
    public NavigableMap<Long, Long> damagedRecords() {
        return real.damagedRecords();
    }

    @Override
    public boolean wantsCheckpoint(long entries, long diskBytes) {
        return real.wantsCheckpoint(entries, diskBytes);
    }

    @Override
    public void checkpoint(Snapshot snapshot, Runnable done) {
        real.checkpoint(snapshot, done);
    }

    @Override
    public void stopping() {
        real.stopping();
    }
}
