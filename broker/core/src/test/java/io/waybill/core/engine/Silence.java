package io.waybill.core.engine;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.SessionListener;
import io.waybill.core.message.Message;
import io.waybill.core.port.Clock;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.Snapshot;
import java.util.Map;
import java.util.function.Consumer;

/** Surroundings in which no time passes, nothing is read and nobody listens. */
class Silence implements SegmentStore, Clock, SessionListener, DeliveryListener {
    @Override
    public void read(long[] sequences, Consumer<Map<Long, LogRecord>> done) {}

    @Override
    public long roomBytes() {
        return Long.MAX_VALUE;
    }

    @Override
    public boolean wantsCheckpoint(long entries, long diskBytes) {
        return false;
    }

    @Override
    public void checkpoint(Snapshot snapshot, Runnable done) {}

    @Override
    public long wallMs() {
        return 1;
    }

    @Override
    public long elapsedMs() {
        return 0;
    }

    @Override
    public void flush(long messageBytes) {}

    @Override
    public void reading(boolean on) {}

    @Override
    public void disconnect(String reason) {}

    @Override
    public void deliver(Delivery delivery, Message message) {}

    @Override
    public void nothingPulled() {}
}
