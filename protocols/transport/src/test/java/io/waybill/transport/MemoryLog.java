package io.waybill.transport;

import io.waybill.core.engine.Engine;
import io.waybill.core.engine.EngineSettings;
import io.waybill.core.engine.api.AdvisoryFormat;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.Policies;
import io.waybill.core.port.Clock;
import io.waybill.core.port.CommitLog;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.port.Selectors;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Snapshot;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A log that stays in memory and is durable at once, with the engine's clock. */
public final class MemoryLog implements CommitLog, SegmentStore, Clock {

    private final Map<Long, LogRecord> records = new ConcurrentHashMap<>();
    private final AtomicLong skippedMs = new AtomicLong();
    private final Executor engineThread;

    public MemoryLog(Executor engineThread) {
        this.engineThread = engineThread;
    }

    /** Starts an engine on this log. */
    public Engine start(Policies policies, BrokerLimits limits, Selectors selectors, AdvisoryFormat advisories) {
        var settings = new EngineSettings("test", "test-id", policies, limits, warning -> {}, selectors, advisories);
        return Engine.start(settings, new BrokerState(ByteBuffer::allocate), this, this, this);
    }

    List<LogRecord> records() {
        return List.copyOf(records.values());
    }

    void skip(long ms) {
        skippedMs.addAndGet(ms);
    }

    @Override
    public void append(List<LogRecord> batch, Runnable committed) {
        batch.forEach(record -> records.put(record.sequence(), record));
        committed.run();
    }

    @Override
    public void read(long[] sequences, Consumer<Map<Long, LogRecord>> done) {
        engineThread.execute(() -> done.accept(Arrays.stream(sequences)
                .distinct()
                .boxed()
                .collect(Collectors.toMap(sequence -> sequence, records::get))));
    }

    @Override
    public long roomBytes() {
        return 1L << 40;
    }

    @Override
    public boolean wantsCheckpoint(long entries, long diskBytes) {
        return false;
    }

    @Override
    public void checkpoint(Snapshot snapshot, Runnable done) {
        throw new AssertionError("no checkpoint was asked for");
    }

    @Override
    public long wallMs() {
        return System.currentTimeMillis() + skippedMs.get();
    }

    @Override
    public long elapsedMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }
}
