package io.waybill.core.status;

/**
 * A queue or subscription, with the size of its non-persistent and persistent messages.
 */
public record Holder(String name, long memoryBytes, long diskBytes) {}
