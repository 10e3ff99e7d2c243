package io.waybill.stomp.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.waybill.stomp.codec.StompRequest;
import java.util.function.Consumer;

/** Sends a heart-beat when the broker has been silent for nearly its interval, and notices a client that is gone. */
final class HeartBeats extends IdleStateHandler {

    /** A client may be silent for twice its interval, and for at least this much longer than that interval. */
    private static final long MIN_GRACE_MS = 1000;

    /** Its silence is measured in parts, so that a part in which the broker was not reading can be left out. */
    private static final int PARTS = 4;

    private final Runnable beat;
    private final Consumer<String> onGone;
    private int silentParts;

    HeartBeats(StompRequest.Connect agreed, Runnable beat, Consumer<String> onGone) {
        // A tenth early, so that a beat is on time even if the event loop is not.
        super(patienceMs(agreed.clientBeatMs()) / PARTS, agreed.brokerBeatMs() * 9L / 10, 0, MILLISECONDS);
        this.beat = beat;
        this.onGone = onGone;
    }

    private static long patienceMs(long clientBeatMs) {
        return clientBeatMs == 0 ? 0 : clientBeatMs + Math.max(MIN_GRACE_MS, clientBeatMs);
    }

    @Override
    protected void channelIdle(ChannelHandlerContext context, IdleStateEvent event) {
        Channel channel = context.channel();
        if (event.state() == IdleState.WRITER_IDLE) {
            // Behind a backlog it would tell the client nothing, and would only add to the backlog.
            if (channel.isWritable()) {
                beat.run();
            }
        } else if (!channel.config().isAutoRead()) {
            silentParts = 0;
        } else {
            silentParts = event.isFirst() ? 1 : silentParts + 1;
            if (silentParts >= PARTS) {
                onGone.accept("no heart-beat came for " + PARTS * getReaderIdleTimeInMillis() + " ms");
            }
        }
    }
}
