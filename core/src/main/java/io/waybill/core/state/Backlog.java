package io.waybill.core.state;

import io.waybill.core.record.Attempts;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Reason;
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
    private final Entries entries;
    private final Totals totals;
    private final Ledger ledger = new Ledger();
    private @Nullable Observer observer;
    private long nextPosition;
    private long horizon;
    private long depth;
    private long durableBytes;
    private long volatileBytes;

    Backlog(int id, BacklogDefinition definition, Slab slab, Totals totals) {
        this.id = id;
        this.definition = definition;
        this.entries = new Entries(slab);
        this.totals = totals;
    }

    public int id() {
        return id;
    }

    public BacklogDefinition definition() {
        return definition;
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
        count(entry, -1);
        ledger.countDepartures(reason, deadLettered, 1);
    }

    void countTurnedAway(Reason reason) {
        ledger.countArrivals(1);
        ledger.countDepartures(reason, false, 1);
    }

    void moveHorizon(long position) {
        horizon = position;
    }

    /** Drops what died with the last process, and marks whatever that process may have handed out. */
    void restart() {
        entries.forEach(position -> {
            if (!entries.has(position, Entry.DURABLE)) {
                remove(position, Reason.LOST_ON_RESTART, false);
            } else if (entries.has(position, Entry.OUT)) {
                entries.setFlag(position, Entry.OUT, false);
                entries.setAttempts(position, entries.attempts(position).delivered());
            } else if (position < horizon) {
                Attempts attempts = entries.attempts(position);
                entries.setAttempts(position, attempts.deliveries() == 0 ? attempts.delivered() : attempts);
            }
        });
        horizon = 0;
    }

    Snapshot.BacklogImage image() {
        return new Snapshot.BacklogImage(id, definition, nextPosition, horizon, ledger.arrived(), ledger.lines());
    }

    void restore(Snapshot.BacklogImage image) {
        nextPosition = image.nextPosition();
        horizon = image.horizon();
        ledger.countArrivals(image.arrived());
        image.left().forEach(line -> ledger.countDepartures(line.reason(), line.deadLettered(), line.count()));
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
