package io.waybill.core.engine.api;

/** A local transaction or an XA branch, good for one commit or rollback. */
public interface Transaction {

    /** For {@link #allowLarge}. */
    int MAX_LARGE_SENDS = 5_000_000;

    /** Answers once all of it is safe. If one of its destinations is full and blocks, this is where it waits. */
    void commit(Reply reply);

    /** Acknowledged messages stay with their subscribers, whose clients deliver them again by themselves. */
    void rollBack();

    /** Makes the commit fail with this reason, as when it acknowledges a message that its consumer does not hold. */
    void doom(String reason);

    boolean isDoomed();

    boolean isPrepared();

    /** Whether nothing was sent or acknowledged in it, or tried to be. */
    boolean isEmpty();

    /** Whether one of its sends was recognised as a resend of one that has already taken effect. */
    boolean repeatsCommittedSends();

    /** For a sender that accepts that its commit holds up the broker for a second or so for each million sends. */
    void allowLarge();

    /**
     * For a sender that may go on before a commit is answered. The commit then keeps its place among its session's sends
     * and commits to the same destinations, also while they wait for room. Call it before the first send.
     */
    void keepItsPlace();
}
