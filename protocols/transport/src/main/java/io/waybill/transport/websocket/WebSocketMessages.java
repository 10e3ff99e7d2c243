package io.waybill.transport.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CorruptedWebSocketFrameException;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.util.ReferenceCountUtil;
import java.nio.channels.ClosedChannelException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a WebSocket look like a socket. What comes in is one stream, however it is cut into messages. Each buffer that
 * goes out is one message: text if the protocol prefers that and it can be, and binary otherwise.
 */
final class WebSocketMessages extends ChannelDuplexHandler {

    private static final Logger LOG = LoggerFactory.getLogger(WebSocketMessages.class);

    private final boolean prefersText;
    private boolean sentClose;

    WebSocketMessages(boolean prefersText) {
        this.prefersText = prefersText;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof CloseWebSocketFrame close) {
            context.channel().writeAndFlush(close).addListener(ChannelFutureListener.CLOSE);
        } else if (message instanceof PingWebSocketFrame ping) {
            answer(context, ping);
        } else if (message instanceof WebSocketFrame data && !(message instanceof PongWebSocketFrame)) {
            context.fireChannelRead(data.content());
        } else {
            ReferenceCountUtil.release(message);
        }
    }

    /** Pongs must not pile up for a client that does not read. */
    private static void answer(ChannelHandlerContext context, PingWebSocketFrame ping) {
        if (context.channel().isWritable()) {
            context.channel()
                    .writeAndFlush(new PongWebSocketFrame(ping.content()))
                    .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        } else {
            ping.release();
        }
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) throws Exception {
        if (sentClose) {
            ReferenceCountUtil.release(message);
            promise.setFailure(new ClosedChannelException());
            return;
        }
        sentClose = message instanceof CloseWebSocketFrame;
        // An empty buffer only marks a place in the stream, and passes as it is.
        super.write(context, message instanceof ByteBuf frame && frame.isReadable() ? wrap(frame) : message, promise);
    }

    private WebSocketFrame wrap(ByteBuf frame) {
        return prefersText && ByteBufUtil.isText(frame, UTF_8)
                ? new TextWebSocketFrame(frame)
                : new BinaryWebSocketFrame(frame);
    }

    /** Netty's decoder has already told the client, and closes the socket. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof CorruptedWebSocketFrameException) {
            LOG.warn("Closed the WebSocket from {}: {}", context.channel().remoteAddress(), cause.getMessage());
        } else {
            context.fireExceptionCaught(cause);
        }
    }
}
