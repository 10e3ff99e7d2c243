package io.waybill.core.engine.queue;

import io.waybill.core.status.Spread;

/** Counts traffic for monitoring. Unlike a ledger it is soft state, and starts at 0 with the broker. */
public final class TrafficMeter {

    /** A {@link Spread} that grows in place. */
    public static final class Tally {
        private long count;
        private long sum;
        private long min = Long.MAX_VALUE;
        private long max;

        public void add(long value) {
            count++;
            sum += value;
            min = Math.min(min, value);
            max = Math.max(max, value);
        }

        /** For values of which only the sum is known. */
        void addMany(long more, long total) {
            count += more - 1;
            sum += total - total / more;
            add(total / more);
        }

        public Spread spread() {
            return count == 0 ? Spread.NONE : new Spread(count, sum, min, max);
        }

        public void add(Tally other) {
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
    public void addOutflow(TrafficMeter other) {
        staysMs.add(other.staysMs);
        dispatched += other.dispatched;
        expired += other.expired;
    }

    public long expired() {
        return expired;
    }

    public Tally staysMs() {
        return staysMs;
    }

    public long dispatched() {
        return dispatched;
    }

    public Tally sizes() {
        return sizes;
    }
}
