package io.waybill.store;

/**
 * What the scrub has found and done since the start.
 *
 * @param damagedSegments how many segments have damage now, which may be only to records that are no longer needed
 */
public record StoreHealth(int damagedSegments, long scrubbedBytes, long repairedRecords) {}
