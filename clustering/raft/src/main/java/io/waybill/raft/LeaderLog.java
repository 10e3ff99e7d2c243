package io.waybill.raft;

import io.waybill.cluster.Replica;
import io.waybill.core.port.CommitLog;
import io.waybill.core.record.LogRecord;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.SegmentFormat;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/**
 * The log of a leader's engine. Records go to Ratis, then to the store, and only then count as committed. An entry
 * costs Ratis far more than a record does, so whatever comes while others are on their way shares the next one.
 *
 * <p>If any entry is refused, the epoch is over and the engine is halted. Whether that entry will be committed is for
 * the next leader to find out.
 */
final class LeaderLog implements CommitLog {
    private static final int FULL_ENTRY_BYTES = RaftEntry.MAX_PAYLOAD_BYTES / 2;

    /** A new entry is begun only while fewer than this are on their way. */
    private static final int FLIGHTS_TO_BEGIN = 2;

    private static final int MAX_FLIGHTS = 8;

    private record Batch(List<LogRecord> records, Runnable committed) {}

    /** {@code index} completes once the entry is committed. Without records it only keeps callbacks in order. */
    private record PendingAppend(
            CompletableFuture<Long> index, long logBytes, List<LogRecord> records, List<Runnable> callbacks) {
        boolean isCommitted() {
            return index.isDone() && !index.isCompletedExceptionally();
        }
    }

    private final Consensus consensus;
    private final Replica replica;
    private final AppliedIndex appliedIndex;
    private final long id;
    private final long term;

    // Guarded by this.
    private final ArrayDeque<PendingAppend> flights = new ArrayDeque<>();
    private List<Batch> waiting = new ArrayList<>();
    private boolean over;

    // Only for the thread that runs it.
    private final BinaryWriter out = new BinaryWriter();
    private List<LogRecord> encoded = new ArrayList<>();
    private List<Runnable> callbacks = new ArrayList<>();
    private long number;

    /** Its {@link RaftEntry.Kind#BEGIN} was committed in that term, and the replica has all before it. */
    LeaderLog(Consensus consensus, Replica replica, AppliedIndex appliedIndex, long id, long term) {
        this.consensus = consensus;
        this.replica = replica;
        this.appliedIndex = appliedIndex;
        this.id = id;
        this.term = term;
    }

    @Override
    public synchronized void append(List<LogRecord> batch, Runnable committed) {
        if (!over) {
            waiting.add(new Batch(batch, committed));
            if (flights.size() < FLIGHTS_TO_BEGIN) {
                notifyAll();
            }
        }
    }

    synchronized boolean isOver() {
        return over;
    }

    void end() {
        synchronized (this) {
            over = true;
            waiting.clear();
            flights.clear();
            notifyAll();
        }
        replica.halt();
    }

    /** Encodes and submits until the epoch is over. */
    void run() throws InterruptedException {
        while (awaitRoom(FLIGHTS_TO_BEGIN, true)) {
            for (Batch batch : takeWaiting()) {
                for (LogRecord record : batch.records) {
                    SegmentFormat.write(out, record, RaftEntry.SALT);
                    encoded.add(record);
                    if (out.size() >= FULL_ENTRY_BYTES) {
                        submitEncoded();
                    }
                }
                callbacks.add(batch.committed);
            }
            submitEncoded();
        }
    }

    private synchronized boolean awaitRoom(int maxFlights, boolean needsWork) throws InterruptedException {
        while (!over && (flights.size() >= maxFlights || (needsWork && waiting.isEmpty()))) {
            wait();
        }
        return !over;
    }

    private synchronized List<Batch> takeWaiting() {
        List<Batch> taken = waiting;
        waiting = new ArrayList<>();
        return taken;
    }

    private void submitEncoded() throws InterruptedException {
        if (out.size() == 0) {
            launch(new PendingAppend(CompletableFuture.completedFuture(-1L), 0, List.of(), callbacks));
        }
        long logBytes = 0;
        for (int from = 0; from < out.size() && awaitRoom(MAX_FLIGHTS, false); from += RaftEntry.MAX_PAYLOAD_BYTES) {
            int until = Math.min(out.size(), from + RaftEntry.MAX_PAYLOAD_BYTES);
            boolean last = until == out.size();
            ByteString payload = UnsafeByteOperations.unsafeWrap(out.toBytes(from, until));
            RaftEntry entry = new RaftEntry(last ? RaftEntry.Kind.RECORDS : RaftEntry.Kind.PART, id, ++number, payload);
            logBytes += entry.logBytes();
            CompletableFuture<Long> index = consensus.submit(entry);
            launch(
                    last
                            ? new PendingAppend(index, logBytes, encoded, callbacks)
                            : new PendingAppend(index, 0, List.of(), List.of()));
        }
        out.cutTo(0);
        encoded = new ArrayList<>();
        callbacks = new ArrayList<>();
    }

    private void launch(PendingAppend flight) {
        synchronized (this) {
            if (over) {
                return;
            }
            flights.addLast(flight);
        }
        var unused = flight.index.whenComplete((index, refusal) -> {
            if (refusal == null) {
                land();
            } else {
                end();
            }
        });
    }

    /** Hands over what is committed, in order. */
    private synchronized void land() {
        while (!flights.isEmpty() && flights.getFirst().isCommitted()) {
            PendingAppend flight = flights.removeFirst();
            replica.store(flight.records, () -> stored(flight));
        }
        notifyAll();
    }

    private void stored(PendingAppend flight) {
        if (!flight.records.isEmpty()) {
            long sequence = flight.records.get(flight.records.size() - 1).sequence();
            appliedIndex.note(new AppliedPosition(term, flight.index.join(), sequence), flight.logBytes);
        }
        flight.callbacks.forEach(Runnable::run);
    }
}
