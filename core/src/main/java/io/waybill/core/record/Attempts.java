package io.waybill.core.record;

/**
 * How deliveries of one entry have gone so far.
 *
 * @param deliveries how often an application may have seen it, which is the count on the wire
 * @param failures how often a consumer that held it failed without singling it out
 * @param charged how many failures were certainly this entry's, because it was rejected or held alone
 */
public record Attempts(int deliveries, int failures, int charged) {

    public static final Attempts NONE = new Attempts(0, 0, 0);

    /** Counts stop here rather than wrap. */
    public static final int MAX_COUNT = Short.MAX_VALUE;

    public Attempts delivered() {
        return new Attempts(next(deliveries), failures, charged);
    }

    public Attempts deliveredAtLeast(int count) {
        return new Attempts(Math.max(deliveries, Math.min(count, MAX_COUNT)), failures, charged);
    }

    public Attempts suspected() {
        return new Attempts(deliveries, next(failures), charged);
    }

    public Attempts chargedOnce() {
        return new Attempts(deliveries, failures, next(charged));
    }

    public Attempts forgiven() {
        return new Attempts(deliveries, 0, 0);
    }

    private static int next(int count) {
        return Math.min(count + 1, MAX_COUNT);
    }
}
