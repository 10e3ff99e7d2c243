package io.waybill.core.engine.api;

/** When a sender wants to hear of its send. A refusal is always reported. */
public enum Confirm {
    /** Once the message would survive a crash, if it is meant to. In a transaction that is the commit's job. */
    WHEN_SAFE,
    /** Once flow control has let it in. The sender does not wait, so a refusal also dooms its transaction. */
    WHEN_ACCEPTED,
    /** Never. A refusal also dooms its transaction. */
    ONLY_IF_REFUSED
}
