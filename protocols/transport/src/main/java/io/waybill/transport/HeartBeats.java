package io.waybill.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import java.util.function.Consumer;

/** Sends a heart-beat when the broker has been silent for its interval, and notices a client that is gone. */
public final class HeartBeats extends IdleStateHandler {

    /** Its silence is measured in parts, so that a part in which the broker was not reading can be left out. */
    private static final int PARTS = 4;

    private final Runnable beat;
    private final Consumer<String> onGone;
    private int silentParts;

    /** Either time may be 0, for none. {@code patienceMs} is how long the client may be silent. */
    public HeartBeats(long patienceMs, long beatMs, Runnable beat, Consumer<String> onGone) {
        super(patienceMs / PARTS, beatMs, 0, MILLISECONDS);
        this.beat = beat;
        this.onGone = onGone;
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
