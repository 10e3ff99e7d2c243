package io.waybill.core.status;

/** What is known of some numbers without keeping them. With none, all is 0. */
public record Spread(long count, long sum, long min, long max) {

    public static final Spread NONE = new Spread(0, 0, 0, 0);

    public double mean() {
        return count == 0 ? 0 : (double) sum / count;
    }

    public Spread plus(Spread other) {
        if (count == 0 || other.count == 0) {
            return count == 0 ? other : this;
        }
        return new Spread(count + other.count, sum + other.sum, Math.min(min, other.min), Math.max(max, other.max));
    }
}
