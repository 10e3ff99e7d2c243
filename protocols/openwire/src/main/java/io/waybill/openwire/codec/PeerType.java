package io.waybill.openwire.codec;

/** The codes of the frames that only brokers exchange. Those from 200 are Waybill's own, and unused by ActiveMQ. */
final class PeerType {
    static final int BROKER_SUBSCRIPTION_INFO = 92;

    static final int TRANSFER = 200;
    static final int PROGRESS = 201;
    static final int FORGET = 202;
    static final int INQUIRY = 203;
    static final int VERDICT = 204;
    static final int TROUBLE = 205;
    static final int QUESTION = 206;
    static final int ANSWER = 207;

    /** A transfer, then its body's format and its delivery time. Since version 2 of the extensions. */
    static final int TRANSFER_WITH_FORMAT = 208;

    /** Since version 2 of the extensions. */
    static final int HOMES = 209;

    /** Since version 2 of the extensions. */
    static final int BLOCKED = 210;

    private PeerType() {}
}
