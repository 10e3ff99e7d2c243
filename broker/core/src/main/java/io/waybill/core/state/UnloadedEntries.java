package io.waybill.core.state;

/**
 * Entries that belong to a block, and are copied into it when one of them is first needed. That spares a start the
 * entries of its checkpoint, and a large commit those of its transaction. None of them is out, and all are on disk.
 */
public interface UnloadedEntries {

    /**
     * What can be known without loading them. The bounds may be wider than they need be.
     *
     * @param durable whether all of them survive a restart
     */
    record Summary(int count, boolean durable, long earliestExpiryMs, long lowestRecord, long highestRecord) {}

    Summary summary();

    /** In order, on any thread. */
    void forEach(Snapshot.EntryVisitor visitor);

    /** They stay readable until one more {@link #release}. */
    void retain();

    /** They are loaded, or no longer wanted. A snapshot that is under way may still read them. */
    void release();
}
