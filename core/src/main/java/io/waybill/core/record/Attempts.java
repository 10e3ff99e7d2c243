package io.waybill.core.record;

/**
 * How deliveries of one entry have gone so far.
 *
 * @param deliveries how often an application may have seen it, which is the count on the wire
 * @param failures how often a consumer failed while it held this entry, perhaps among others
 * @param charged how many of those failures were certainly this entry's, because it was held alone
 */
public record Attempts(int deliveries, int failures, int charged) {

    public static final Attempts NONE = new Attempts(0, 0, 0);

    /** Counts stop here rather than wrap. */
    public static final int MAX_COUNT = Short.MAX_VALUE;

    public Attempts delivered() {
        return new Attempts(next(deliveries), failures, charged);
    }

    public Attempts failed(boolean alone) {
        return new Attempts(deliveries, next(failures), alone ? next(charged) : charged);
    }

    private static int next(int count) {
        return Math.min(count + 1, MAX_COUNT);
    }
}
