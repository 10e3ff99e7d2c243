package io.waybill.transport.websocket;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketDecoderConfig;
import io.waybill.transport.SocketEndpoint;

/** Netty gathers a whole WebSocket frame before it passes any of it on. This makes that count as a partial frame. */
final class MeteredWebSocketDecoder extends WebSocket13FrameDecoder {

    private final SocketEndpoint<?, ?> socket;

    MeteredWebSocketDecoder(WebSocketDecoderConfig limits, SocketEndpoint<?, ?> socket) {
        super(limits);
        this.socket = socket;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
        super.channelRead(context, message);
        socket.heldByWebSocket(actualReadableBytes());
    }

    /** Netty would go on reading a paused channel until the frame is whole. */
    @Override
    public void channelReadComplete(ChannelHandlerContext context) throws Exception {
        if (context.channel().config().isAutoRead()) {
            super.channelReadComplete(context);
        } else {
            context.fireChannelReadComplete();
        }
    }
}
