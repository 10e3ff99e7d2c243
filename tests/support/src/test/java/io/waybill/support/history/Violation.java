package io.waybill.support.history;

/** A broken promise, with its evidence. */
public record Violation(Kind kind, String evidence) {
    public enum Kind {
        /** A confirmed message was never processed, and the broker no longer has it. */
        LOST,
        /** A message became a dead letter although the application would have processed it, or had. */
        WRONG_DEAD_LETTER,
        /** A group or a client stood still although no fault was in force, or a message never left the broker. */
        STALL,
        /** A message came that was never sent there, was not committed, or has another body. */
        UNSENT,
        /** A message passed an earlier one of its group, or came after a later one was settled. */
        OUT_OF_ORDER,
        /** A message came again as if it were new. */
        UNMARKED_REPEAT,
        /** A message came again after its ack, or while a consumer held it, and no fault explains that. */
        NEEDLESS_REPEAT,
        /** One message was consumed twice in transactions that took effect, so its results exist twice. */
        COMMITTED_TWICE,
        /** Only some of a transaction's sends and acks took effect. */
        PARTIAL_TRANSACTION,
        /** A prepared XA branch was gone before its decision, or was there after it. */
        WRONG_XA_BRANCH,
        /** A call threw although no fault was in force. */
        FAILED_CALL
    }

    @Override
    public String toString() {
        return kind + ": " + evidence;
    }
}
