package io.waybill.openwire.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.waybill.openwire.codec.MalformedFrameException;
import io.waybill.openwire.codec.WireFormat;
import io.waybill.transport.SocketEndpoint;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What a client's connection and a bridge's have in common: size-prefixed frames, and keep-alives. */
abstract class FramedSocket<I, O> extends SocketEndpoint<I, O> {

    private final O keepAlive;
    private @Nullable InactivityMonitor inactivity;

    FramedSocket(String protocol, Channel channel, Executor engineThread, O keepAlive) {
        super(protocol, channel, engineThread);
        this.keepAlive = keepAlive;
    }

    abstract FrameSplitter splitter();

    /** The other side is at fault. */
    abstract void giveUp(String reason);

    /** Starts to keep the terms on silence, which ends any other timer. */
    final void watchInactivity(WireFormat format) {
        setTimer(null);
        if (format.inactivityMs() > 0) {
            var watch = new InactivityMonitor(format);
            inactivity = watch;
            setTimer(channel.eventLoop()
                    .scheduleWithFixedDelay(() -> tick(watch, format), watch.tickMs(), watch.tickMs(), MILLISECONDS));
        }
    }

    private void tick(InactivityMonitor watch, WireFormat format) {
        if (watch.peerIsGone(channel.config().isAutoRead())) {
            giveUp("nothing was heard from it for " + format.inactivityMs() + " ms");
        } else if (watch.keepAliveIsDue()) {
            sendKeepAlive();
        }
    }

    /** Behind a backlog it would tell the other side nothing, and would only add to the backlog. */
    final void sendKeepAlive() {
        if (channel.isWritable()) {
            sendNow(keepAlive);
        }
    }

    @Override
    protected final void read(ByteBuf input) {
        if (inactivity != null) {
            inactivity.heard();
        }
        try {
            splitter().feed(input);
        } catch (MalformedFrameException e) {
            undecodable(e);
        }
    }

    @Override
    protected final void undecodable(Throwable cause) {
        if (cause instanceof MalformedFrameException) {
            giveUp(String.valueOf(cause.getMessage()));
        } else {
            super.undecodable(cause);
        }
    }

    @Override
    protected final int partialFrameBytes() {
        return splitter().partialBytes();
    }

    @Override
    protected final void discardPartialFrame() {
        splitter().discard();
    }

    @Override
    protected final void wrote() {
        if (inactivity != null) {
            inactivity.spoke();
        }
    }
}
