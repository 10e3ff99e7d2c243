package io.waybill.transport;

import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stands last in the pipeline of a connection that has yet to show which protocol it speaks, and limits that wait. */
public final class AwaitedProtocol extends ChannelInboundHandlerAdapter {

    private static final Logger LOG = LoggerFactory.getLogger(AwaitedProtocol.class);

    private final long timeoutMs;
    private @Nullable Future<?> deadline;

    public AwaitedProtocol(long timeoutMs) {
        this.timeoutMs = timeoutMs;
    }

    /** Puts the protocol in its place. {@code before} is the context of the handler that has found out. */
    public static void giveTo(ChannelHandler protocol, ChannelHandlerContext before) {
        before.pipeline().remove(AwaitedProtocol.class);
        before.pipeline().addLast(protocol);
        before.fireChannelActive();
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        deadline = context.executor().schedule(() -> giveUp(context), timeoutMs, TimeUnit.MILLISECONDS);
    }

    private void giveUp(ChannelHandlerContext context) {
        LOG.warn(
                "Closed the connection from {}: it did not show its protocol within {} ms",
                context.channel().remoteAddress(),
                timeoutMs);
        context.close().addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (!(cause instanceof IOException)) {
            LOG.error(
                    "Closed the connection from {} after an internal error",
                    context.channel().remoteAddress(),
                    cause);
        }
        context.close().addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    }
}
