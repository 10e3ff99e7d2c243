package io.waybill.core.engine.api;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Reason;
import org.jspecify.annotations.Nullable;

/** The broker says no, and why, in words for the client. Nothing was changed. */
public final class Refusal extends Exception {

    private static final long serialVersionUID = 1L;

    /** What a protocol needs in order to pick its own kind of error. */
    public enum Kind {
        CLIENT_ID_IN_USE,
        INVALID_DESTINATION,
        INVALID_SELECTOR,
        NOT_FOUND,
        /** A limit is reached, or the disk is full. */
        NO_ROOM,
        /** A commit failed, and its transaction is rolled back. */
        ROLLED_BACK,
        NOT_ALLOWED,
        /** The user lacks a right. */
        DENIED,
        /** No XA branch has that name. */
        UNKNOWN_BRANCH,
        UNSUPPORTED
    }

    private final Kind kind;

    /** What the trace says of a send that this refuses. */
    final Reason reason;

    /** The destination that refused a send, where that is worth telling. */
    final transient @Nullable Destination at;

    public Refusal(Kind kind, String message) {
        this(kind, message, Reason.REJECTED, null);
    }

    public Refusal(Kind kind, String message, Reason reason, @Nullable Destination at) {
        super(message, null, false, false);
        this.kind = kind;
        this.reason = reason;
        this.at = at;
    }

    public Reason reason() {
        return reason;
    }

    public @Nullable Destination at() {
        return at;
    }

    public Kind kind() {
        return kind;
    }
}
