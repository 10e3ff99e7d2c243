package io.waybill.stomp.transport;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static io.netty.handler.codec.http.HttpHeaderNames.ORIGIN;
import static io.netty.handler.codec.http.HttpHeaderNames.SEC_WEBSOCKET_VERSION;
import static io.waybill.stomp.codec.BadFrameException.brief;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.PrematureChannelClosureException;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.websocketx.WebSocketDecoderConfig;
import io.netty.handler.codec.http.websocketx.WebSocketFrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketHandshakeException;
import io.netty.handler.codec.http.websocketx.WebSocketServerHandshaker13;
import io.waybill.core.text.OneLine;
import java.net.InetSocketAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the HTTP request that opens a WebSocket, on any path, and leaves {@link WebSocketMessages} in its place. */
public final class WebSocketUpgrade extends SimpleChannelInboundHandler<FullHttpRequest> {

    private static final Logger LOG = LoggerFactory.getLogger(WebSocketUpgrade.class);

    /** The client's first choice among them is echoed. It is CONNECT that settles the version. */
    private static final String SUBPROTOCOLS = "v12.stomp,v11.stomp,v10.stomp,stomp";

    private static final int MAX_REQUEST_LINE_BYTES = 4 << 10;

    /** A browser sends all of a host's cookies, whatever the port. */
    private static final int MAX_REQUEST_HEADER_BYTES = 64 << 10;

    private static final int MAX_REQUEST_BODY_BYTES = 1 << 10;

    private final WebSocketOrigins origins;
    private final int maxMessageBytes;

    private WebSocketUpgrade(WebSocketOrigins origins, int maxMessageBytes) {
        this.origins = origins;
        this.maxMessageBytes = maxMessageBytes;
    }

    /** Whatever is added to the pipeline after this sees a plain stream of bytes. */
    public static void addTo(ChannelPipeline pipeline, WebSocketOrigins origins, int maxMessageBytes) {
        pipeline.addLast(
                new HttpServerCodec(MAX_REQUEST_LINE_BYTES, MAX_REQUEST_HEADER_BYTES, MAX_REQUEST_BODY_BYTES),
                new HttpObjectAggregator(MAX_REQUEST_BODY_BYTES, true),
                new WebSocketUpgrade(origins, maxMessageBytes));
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        String origin = request.headers().get(ORIGIN);
        var local = (InetSocketAddress) context.channel().localAddress();
        if (request.decoderResult().isFailure()
                || !"13".equals(request.headers().get(SEC_WEBSOCKET_VERSION))) {
            refuse(context, HttpResponseStatus.BAD_REQUEST, "This port speaks STOMP over WebSocket, version 13");
        } else if (!origins.allows(origin, local.getAddress())) {
            refuse(
                    context,
                    HttpResponseStatus.FORBIDDEN,
                    "Pages from " + brief(origin) + " may not connect to this broker");
        } else {
            upgrade(context, request);
        }
    }

    private void upgrade(ChannelHandlerContext context, FullHttpRequest request) {
        WebSocketDecoderConfig limits = WebSocketDecoderConfig.newBuilder()
                .maxFramePayloadLength(maxMessageBytes)
                .build();
        try {
            var handshaker = new WebSocketServerHandshaker13(request.uri(), SUBPROTOCOLS, limits) {
                @Override
                protected WebSocketFrameDecoder newWebsocketDecoder() {
                    return new MeteredWebSocketDecoder(
                            limits, context.pipeline().get(StompSocketHandler.class));
                }
            };
            handshaker.handshake(context.channel(), request).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
            context.pipeline().replace(this, null, new WebSocketMessages());
        } catch (WebSocketHandshakeException e) {
            refuse(context, HttpResponseStatus.BAD_REQUEST, "The WebSocket handshake is wrong: " + e.getMessage());
        }
    }

    private static void refuse(ChannelHandlerContext context, HttpResponseStatus status, String reason) {
        String text = OneLine.of(reason);
        LOG.warn("Refused a WebSocket from {}: {}", context.channel().remoteAddress(), text);
        var response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.copiedBuffer(text + "\n", UTF_8));
        response.headers()
                .set(CONTENT_TYPE, "text/plain; charset=utf-8")
                .set("x-content-type-options", "nosniff")
                .set(CONTENT_LENGTH, response.content().readableBytes())
                .set(CONNECTION, HttpHeaderValues.CLOSE);
        context.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
    }

    /** A client that leaves in the middle of its request is no fault of the broker's. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (!(cause instanceof PrematureChannelClosureException)) {
            context.fireExceptionCaught(cause);
        }
    }
}
