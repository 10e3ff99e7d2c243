package io.waybill.core.engine.admin;

/** What an operator can do with a group. All but the last act on its oldest waiting message. */
public enum GroupAction {
    /** Ends its back-off or its parking now, with all its attempts ahead of it again. */
    RETRY,
    /** Discards it. */
    SKIP,
    DEAD_LETTER,
    /** Takes the group from its consumer, by disconnecting that consumer if it holds any of the group's messages. */
    RELEASE
}
