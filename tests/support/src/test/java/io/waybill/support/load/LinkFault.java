package io.waybill.support.load;

import io.waybill.support.network.LinkProxy;
import java.util.List;
import java.util.SplittableRandom;

/** The ways in which links break. Each has ended when {@link #strike} returns. */
public enum LinkFault {
    CUT,
    /** What the broker says is lost for a while first, so commits are in doubt and dispatches never arrive. */
    CUT_AFTER_LOST_REPLIES,
    /** What the client says is lost for a while first, so acks, sends and commits never arrive. */
    CUT_AFTER_LOST_REQUESTS,
    /** The client stays away while its messages go to others. */
    CUT_AND_STAY_DOWN,
    /** The second cut comes while the client restores its state, or soon after. */
    CUT_TWICE;

    private static final int MIN_MS = 20;
    private static final int MAX_MS = 400;
    private static final int MAX_BETWEEN_CUTS_MS = 80;

    public void strike(List<LinkProxy> links, SplittableRandom random) throws InterruptedException {
        switch (this) {
            case CUT -> {}
            case CUT_AFTER_LOST_REPLIES -> links.forEach(LinkProxy::holdReplies);
            case CUT_AFTER_LOST_REQUESTS -> links.forEach(LinkProxy::holdRequests);
            case CUT_AND_STAY_DOWN -> {
                links.forEach(LinkProxy::refuseReconnects);
                links.forEach(LinkProxy::cut);
            }
            case CUT_TWICE -> links.forEach(LinkProxy::cut);
        }
        if (this != CUT) {
            Thread.sleep(random.nextInt(MIN_MS, this == CUT_TWICE ? MAX_BETWEEN_CUTS_MS : MAX_MS));
        }
        links.forEach(LinkProxy::cut);
        links.forEach(LinkProxy::restore);
    }
}
