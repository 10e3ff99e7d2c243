package io.waybill.bridge.link;

/**
 * The broker at the other end of a link.
 *
 * @param extensions the newest version of Waybill's own frames that it reads, or 0 if it is another broker
 * @param maxFrameBytes the largest frame that it takes, as far as it has said
 */
public record RemoteBroker(String id, String name, int extensions, long maxFrameBytes) {

    public boolean isWaybill() {
        return extensions > 0;
    }

    public boolean knowsSharedHomes() {
        return extensions >= 2;
    }

    public boolean knowsBlockedTransfers() {
        return extensions >= 2;
    }

    /** Whether it takes a message in its sender's format, and with a delivery time. */
    public boolean takesEveryFormat() {
        return extensions >= 2;
    }
}
