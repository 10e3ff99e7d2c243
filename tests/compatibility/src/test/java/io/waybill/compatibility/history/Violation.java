package io.waybill.compatibility.history;

/** A broken promise, with its evidence. */
public record Violation(Kind kind, String evidence) {
    public enum Kind {
        /** A confirmed message never came, or came only to transactions that were rolled back. */
        LOST,
        /** A message came that was never sent there, was rolled back, or has another body. */
        UNSENT,
        /** A message came after a later one of its group. */
        OUT_OF_ORDER,
        /** A message came again as if it were new. */
        UNMARKED_REPEAT,
        /** Two confirmed commits consumed one message. */
        CONSUMED_TWICE,
        /** Only a part of a transaction's messages came. */
        TORN_TRANSACTION
    }

    @Override
    public String toString() {
        return kind + ": " + evidence;
    }
}
