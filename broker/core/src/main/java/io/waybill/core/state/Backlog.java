package io.waybill.core.state;

import com.carrotsearch.hppc.LongLongHashMap;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Reason;
import java.util.Arrays;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** The messages that wait on one queue or subscription, or are out with its consumers. */
public final class Backlog {

    /** Lets soft state follow. Entries that wait when it starts to observe are not announced. */
    public interface Observer {
        void added(long position, Entry entry);

        /** The entry is still there during this call. */
        void removing(long position, Entry entry);
    }

    private final int id;
    private final BacklogDefinition definition;
    private final BacklogKind kind;
    private final Entries entries;
    private final Totals totals;
    private final TransferTable outbound;
    private final TransferTable inbound;
    private final Ledger ledger = new Ledger();
    /** When each entry that failed may be tried again. */
    private final LongLongHashMap notBefore = new LongLongHashMap(0);

    private @Nullable Observer observer;
    private long nextPosition;
    private long horizon;
    private long depth;
    private long durableBytes;
    private long volatileBytes;

    Backlog(
            int id,
            BacklogDefinition definition,
            Slab slab,
            Totals totals,
            TransferTable outbound,
            TransferTable inbound) {
        this.id = id;
        this.outbound = outbound;
        this.inbound = inbound;
        this.definition = definition;
        this.kind = BacklogKind.of(definition);
        this.entries = new Entries(slab);
        this.totals = totals;
    }

    public int id() {
        return id;
    }

    public BacklogDefinition definition() {
        return definition;
    }

    public BacklogKind kind() {
        return kind;
    }

    public Entries entries() {
        return entries;
    }

    public Ledger ledger() {
        return ledger;
    }

    /** How many entries it holds, those that are out included. */
    public long depth() {
        return depth;
    }

    /** The size of the entries that would survive a restart, or of those that would not. */
    public long bytes(boolean durable) {
        return durable ? durableBytes : volatileBytes;
    }

    public long nextPosition() {
        return nextPosition;
    }

    /** Entries below this position may have gone out without the log knowing. */
    public long horizon() {
        return horizon;
    }

    /** UTC time before which the entry is not to be dispatched, or 0. */
    public long notBeforeMs(long position) {
        return notBefore.isEmpty() ? 0 : notBefore.get(position);
    }

    public void observe(Observer newObserver) {
        observer = newObserver;
    }

    void add(Entry offered) {
        Entry entry = definition.isDurable() ? offered : offered.without(Entry.DURABLE);
        long position = nextPosition++;
        restore(position, entry);
        ledger.countArrivals(1);
        if (observer != null) {
            observer.added(position, entry);
        }
    }

    /** The only way out of a backlog, which is why the ledger adds up. */
    void remove(long position, Reason reason, boolean deadLettered) {
        Entry entry = entries.get(position);
        if (observer != null) {
            observer.removing(position, entry);
        }
        entries.remove(position);
        setNotBefore(position, 0);
        count(entry, -1);
        ledger.countDepartures(reason, deadLettered, 1);
        outbound.detach(id, position);
        inbound.detach(id, position);
    }

    void markOut(long position) {
        entries.setFlag(position, Entry.OUT, true);
        setNotBefore(position, 0);
    }

    void endAttempt(long position, Attempts attempts, boolean stillOut, long notBeforeMs) {
        entries.setAttempts(position, attempts);
        entries.setFlag(position, Entry.OUT, stillOut);
        outbound.detach(id, position);
        setNotBefore(position, notBeforeMs);
    }

    private void setNotBefore(long position, long timeMs) {
        if (timeMs != 0) {
            notBefore.put(position, timeMs);
        } else if (!notBefore.isEmpty()) {
            notBefore.remove(position);
        }
    }

    void moveHorizon(long position) {
        horizon = position;
    }

    /** Drops what died with the last process, and marks whatever that process may have handed out. What a prepared transaction has reserved, or was transferred to another broker, stays out. */
    void restart(LongPredicate reserved) {
        entries.forEach(position -> {
            if (!entries.has(position, Entry.DURABLE)) {
                remove(position, Reason.LOST_ON_RESTART, false);
            } else if (reserved.test(position) || outbound.at(id, position) != null) {
                // A checkpoint may have seen it come back, by a record that the crash took.
                entries.setFlag(position, Entry.OUT, true);
            } else if (entries.has(position, Entry.OUT) || position < horizon) {
                entries.setFlag(position, Entry.OUT, false);
                entries.setAttempts(position, entries.attempts(position).marked());
            }
        });
        horizon = 0;
    }

    Snapshot.BacklogImage image() {
        long[] delayed = notBefore.keys().toArray();
        Arrays.sort(delayed);
        long[] times = Arrays.stream(delayed).map(notBefore::get).toArray();
        return new Snapshot.BacklogImage(
                id, definition, nextPosition, horizon, ledger.arrived(), ledger.lines(), delayed, times);
    }

    void restore(Snapshot.BacklogImage image) {
        nextPosition = image.nextPosition();
        horizon = image.horizon();
        for (int i = 0; i < image.delayed().length; i++) {
            notBefore.put(image.delayed()[i], image.notBeforeMs()[i]);
        }
        ledger.add(image.arrived(), image.left());
    }

    void restore(long position, Entry entry) {
        entries.put(position, entry);
        count(entry, 1);
    }

    private void count(Entry entry, int sign) {
        long bytes = (long) sign * entry.size();
        depth += sign;
        totals.entries += sign;
        if (entry.has(Entry.DURABLE)) {
            durableBytes += bytes;
        } else {
            volatileBytes += bytes;
        }
        if (entry.has(Entry.ON_DISK)) {
            totals.diskBytes += bytes;
        }
    }
}
