package io.waybill.core.policy;

/** What happens to a send when its destination is at a limit. */
public enum Overflow {
    /** The producer waits until there is room. */
    BLOCK,
    /** The send is refused. */
    FAIL,
    /** The send is confirmed, the message is discarded, and the log records that. */
    DROP
}
