package io.waybill.core.policy;

/**
 * Restates a message's timestamp and expiry by the broker's clock.
 *
 * @param ttlCeilingMs the longest time to live, or 0 for any
 * @param zeroExpirationOverrideMs the time to live of a message that has none, or 0 for none
 * @param futureOnly whether a message is left alone if that would make it expire sooner
 */
public record TimeStamping(long ttlCeilingMs, long zeroExpirationOverrideMs, boolean futureOnly) {}
