package io.waybill.transport.tls;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands behind a connection's {@code SslHandler}, and adds the protocol only after the handshake. So no protocol ever
 * meets a peer whose certificate is unchecked, and a failed handshake is logged once, here.
 */
final class HandshakeHandler extends ChannelInboundHandlerAdapter {

    private static final Logger LOG = LoggerFactory.getLogger(HandshakeHandler.class);

    private final ChannelHandler protocol;
    private final String connection;
    private boolean open;

    HandshakeHandler(Channel channel, ChannelHandler protocol) {
        this.protocol = protocol;
        connection = channel.remoteAddress() instanceof InetSocketAddress peer
                        && channel.localAddress() instanceof InetSocketAddress own
                ? "the connection from " + NetUtil.toSocketAddressString(peer) + " to port " + own.getPort()
                : "a connection";
    }

    /** A peer that merely goes away, as a health check does, is not worth a line. */
    static void logRefusal(String connection, Throwable failure) {
        if (TlsFailures.isOfTls(failure)) {
            LOG.warn("Refused {}: {}", connection, TlsFailures.explain(failure));
        }
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        // Passed on when the handshake is done.
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (!(event instanceof SslHandshakeCompletionEvent handshake) || open) {
            context.fireUserEventTriggered(event);
        } else if (handshake.isSuccess()) {
            open = true;
            context.pipeline().addLast(protocol);
            context.fireChannelActive();
        } else {
            logRefusal(connection, handshake.cause());
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (open) {
            // A damaged record is a broken connection, not an internal error.
            boolean wrapped = cause instanceof DecoderException && cause.getCause() instanceof SSLException;
            context.fireExceptionCaught(wrapped ? cause.getCause() : cause);
        } else {
            context.close().addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        }
    }
}
