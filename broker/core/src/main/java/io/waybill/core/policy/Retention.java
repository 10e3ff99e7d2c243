package io.waybill.core.policy;

/**
 * How much of a topic's history is kept for retroactive consumers. The oldest message goes when any bound is passed.
 * {@link DestinationPolicy#UNLIMITED} leaves a bound out.
 */
public record Retention(long count, long ageMs, long bytes) {}
