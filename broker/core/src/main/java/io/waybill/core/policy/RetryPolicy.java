package io.waybill.core.policy;

/**
 * How the broker tries a failed message again.
 *
 * @param attempts how many deliveries may fail, the first included
 * @param multiplier 1 for a fixed delay
 */
public record RetryPolicy(int attempts, long delayMs, double multiplier, long maxDelayMs, Exhausted then) {

    /** What happens when the attempts run out. */
    public enum Exhausted {
        /**
         * The message stays and holds up its group until an operator acts. One without a group, or on a topic, is
         * dead-lettered.
         */
        PARK,
        DEAD_LETTER
    }

    /** The wait after this many failed attempts. */
    public long delayAfterMs(int failedAttempts) {
        double grown = delayMs * StrictMath.pow(multiplier, Math.max(0, failedAttempts - 1));
        return Math.min(maxDelayMs, (long) grown);
    }
}
