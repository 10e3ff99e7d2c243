package io.waybill.core.record;

/**
 * How deliveries of one entry have gone so far.
 *
 * @param deliveries the count on the wire: how often an application has had it and not settled it, and at least 1 once
 *     one may have seen it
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

    /** It may have been seen. Clients give up on a message by its count, so a doubt raises that only once. */
    public Attempts marked() {
        return deliveredAtLeast(1);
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

    /** Takes back the step from {@code before} to {@code after}, whatever has been counted since. */
    public Attempts undo(Attempts before, Attempts after) {
        return new Attempts(
                Math.max(0, deliveries - (after.deliveries - before.deliveries)),
                Math.max(0, failures - (after.failures - before.failures)),
                Math.max(0, charged - (after.charged - before.charged)));
    }

    public Attempts forgiven() {
        return new Attempts(deliveries, 0, 0);
    }

    private static int next(int count) {
        return Math.min(count + 1, MAX_COUNT);
    }
}
