package io.waybill.core.policy;

/**
 * Limits that all destinations share.
 *
 * @param memoryBytes heap for non-persistent messages; past it their bodies wait on disk instead
 * @param diskBytes how much of messages on disk all destinations together may hold; past it each one's
 *     {@link Overflow} applies
 */
public record BrokerLimits(long memoryBytes, long diskBytes) {}
