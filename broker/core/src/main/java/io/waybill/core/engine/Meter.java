package io.waybill.core.engine;

import io.waybill.core.status.Spread;

/** Counts traffic for monitoring. Unlike a ledger it is soft state, and starts at 0 with the broker. */
final class Meter {

    /** A {@link Spread} that grows in place. */
    static final class Tally {
        private long count;
        private long sum;
        private long min = Long.MAX_VALUE;
        private long max;

        void add(long value) {
            count++;
            sum += value;
            min = Math.min(min, value);
            max = Math.max(max, value);
        }

        Spread spread() {
            return count == 0 ? Spread.NONE : new Spread(count, sum, min, max);
        }

        void add(Tally other) {
            count += other.count;
            sum += other.sum;
            min = Math.min(min, other.min);
            max = Math.max(max, other.max);
        }
    }

    final Tally sizes = new Tally();
    final Tally staysMs = new Tally();
    long dispatched;
    long expired;

    /** All but the other's arrivals. */
    void addOutflow(Meter other) {
        staysMs.add(other.staysMs);
        dispatched += other.dispatched;
        expired += other.expired;
    }
}
