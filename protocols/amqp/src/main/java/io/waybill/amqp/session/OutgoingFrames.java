package io.waybill.amqp.session;

import io.waybill.amqp.codec.AmqpFrame;
import io.waybill.core.engine.api.Session;
import io.waybill.transport.EngineEndpoint;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/** What a connection sends. It joins the confirmations of a turn into ranges, and tells the engine when messages have left the heap. */
final class OutgoingFrames {

    private final EngineEndpoint<AmqpFrame> wire;

    private @Nullable DeliveryState rangeState;
    private int rangeChannel;
    private int rangeFirst;
    private int rangeLast;

    /** What the engine has handed over, and still counts. */
    private long countedBytes;

    /** The part of it that waits in links, for a session's window or for its encoding. */
    private long waitingBytes;

    private long sentBytes;

    OutgoingFrames(EngineEndpoint<AmqpFrame> wire) {
        this.wire = wire;
    }

    void send(int channel, Performative body) {
        send(new AmqpFrame.Control(channel, body));
    }

    void send(AmqpFrame frame) {
        endRange();
        wire.send(frame);
        sentBytes += frame instanceof AmqpFrame.Part part ? part.length() : 0;
    }

    /** Settles a delivery that the client has sent. */
    void settle(int channel, int deliveryId, DeliveryState state) {
        if (!state.equals(rangeState) || channel != rangeChannel || deliveryId != rangeLast + 1) {
            endRange();
            rangeState = state;
            rangeChannel = channel;
            rangeFirst = deliveryId;
        }
        rangeLast = deliveryId;
    }

    static Disposition settlement(Role role, int first, int last, DeliveryState state) {
        return new Disposition()
                .setRole(role)
                .setFirst(Integer.toUnsignedLong(first))
                .setLast(Integer.toUnsignedLong(last))
                .setSettled(true)
                .setState(state);
    }

    private void endRange() {
        if (rangeState != null) {
            wire.send(
                    new AmqpFrame.Control(rangeChannel, settlement(Role.RECEIVER, rangeFirst, rangeLast, rangeState)));
            rangeState = null;
        }
    }

    void countWaiting(long change) {
        waitingBytes += change;
    }

    long waitingBytes() {
        return waitingBytes;
    }

    long sentBytes() {
        return sentBytes;
    }

    /** As {@link SessionListener#flush} asks. */
    void flush(long messageBytes, Session client) {
        endRange();
        countedBytes += messageBytes;
        long leaving = Math.max(0, countedBytes - waitingBytes);
        countedBytes -= leaving;
        wire.flush(leaving == 0 ? null : () -> client.flushed(leaving));
    }
}
