package io.waybill.amqp.session;

import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.jspecify.annotations.Nullable;

/** Counts a session's transfer frames, of which the client says how many it can take. The broker sets no such limit. */
final class SessionWindow {

    private int nextIncomingId;
    private int nextOutgoingId;
    private int nextDeliveryId;
    private long framesAllowed;

    /** It has sent part of a delivery. Some clients cannot take another before the rest. */
    private @Nullable SendingLink unfinished;

    private final Set<SendingLink> stalled = new LinkedHashSet<>();

    SessionWindow(Begin asked) {
        nextIncomingId = (int) asked.getNextOutgoingId();
        framesAllowed = asked.getIncomingWindow();
    }

    Begin begin() {
        return new Begin()
                .setNextOutgoingId(0)
                .setIncomingWindow(Integer.MAX_VALUE)
                .setOutgoingWindow(Integer.MAX_VALUE);
    }

    /** The session's part of any flow. */
    Flow flow() {
        return new Flow()
                .setNextIncomingId(Integer.toUnsignedLong(nextIncomingId))
                .setIncomingWindow(Integer.MAX_VALUE)
                .setNextOutgoingId(Integer.toUnsignedLong(nextOutgoingId))
                .setOutgoingWindow(Integer.MAX_VALUE);
    }

    void received(int frames) {
        nextIncomingId += frames;
    }

    /** What was on its way when the client wrote this comes out of the window that it names. */
    void update(Flow flow) {
        framesAllowed = flow.getIncomingWindow() - (nextOutgoingId - (int) flow.getNextIncomingId());
    }

    /** Whether the link may send a frame now. If not, it is resumed when it may. */
    boolean admits(SendingLink link) {
        boolean admitted = framesAllowed > 0 && (unfinished == null || unfinished == link);
        if (!admitted) {
            stalled.add(link);
        }
        return admitted;
    }

    int newDeliveryId() {
        return nextDeliveryId++;
    }

    void sent(SendingLink link, boolean endsDelivery) {
        nextOutgoingId++;
        framesAllowed--;
        unfinished = endsDelivery ? null : link;
    }

    void resumeStalled() {
        if (unfinished != null) {
            unfinished.sendWaiting();
        }
        while (framesAllowed > 0 && !stalled.isEmpty()) {
            SendingLink first = stalled.iterator().next();
            stalled.remove(first);
            first.sendWaiting();
        }
    }

    void forget(SendingLink link) {
        stalled.remove(link);
        unfinished = unfinished == link ? null : unfinished;
    }
}
