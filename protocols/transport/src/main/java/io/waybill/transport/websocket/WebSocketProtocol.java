package io.waybill.transport.websocket;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.waybill.transport.AwaitedProtocol;
import java.util.List;

/** Upgrades each accepted channel to a WebSocket, and gives it to the protocol that its client names. */
public final class WebSocketProtocol extends ChannelInitializer<Channel> {

    private static final int MAX_REQUEST_LINE_BYTES = 4 << 10;

    /** A browser sends all of a host's cookies, whatever the port. */
    private static final int MAX_REQUEST_HEADER_BYTES = 64 << 10;

    private static final int MAX_REQUEST_BODY_BYTES = 1 << 10;

    /**
     * A protocol that can be spoken over the WebSocket.
     *
     * @param names the client's first choice among them is echoed
     * @param prefersText whether what is valid UTF-8 goes out in text messages
     */
    public record Subprotocol(List<String> names, boolean prefersText, int maxMessageBytes, ChannelHandler handler) {}

    private final List<Subprotocol> subprotocols;
    private final WebSocketOrigins origins;
    private final long timeoutMs;

    /**
     * A client that names none of the subprotocols gets the first.
     *
     * @param allowedOrigins the web pages that may connect, besides those on the broker's own address
     * @param timeoutMs the wait for the HTTP request
     */
    public WebSocketProtocol(List<Subprotocol> subprotocols, List<String> allowedOrigins, long timeoutMs) {
        this.subprotocols = subprotocols;
        this.origins = new WebSocketOrigins(allowedOrigins);
        this.timeoutMs = timeoutMs;
    }

    @Override
    protected void initChannel(Channel channel) {
        channel.pipeline()
                .addLast(
                        new HttpServerCodec(MAX_REQUEST_LINE_BYTES, MAX_REQUEST_HEADER_BYTES, MAX_REQUEST_BODY_BYTES),
                        new HttpObjectAggregator(MAX_REQUEST_BODY_BYTES, true),
                        new WebSocketUpgrade(subprotocols, origins),
                        new AwaitedProtocol(timeoutMs));
    }
}
