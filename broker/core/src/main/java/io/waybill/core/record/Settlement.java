package io.waybill.core.record;

/** Entries that leave their backlog when a transaction commits, and why. */
public record Settlement(Reason reason, EntryRefs entries) {}
