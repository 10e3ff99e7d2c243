package io.waybill.stomp;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.waybill.core.engine.Engine;
import io.waybill.security.Security;
import io.waybill.stomp.codec.AdvisoryBodies;
import io.waybill.stomp.session.StompRequestHandler;
import io.waybill.stomp.transport.StompSocketHandler;
import io.waybill.stomp.transport.WebSocketOrigins;
import io.waybill.stomp.transport.WebSocketUpgrade;
import io.waybill.transport.FrameLimit;
import java.util.List;
import java.util.concurrent.Executor;

/** Makes each accepted channel a STOMP connection to the engine. */
public final class StompProtocol extends ChannelInitializer<Channel> {

    public static final int DEFAULT_MAX_BODY_BYTES = FrameLimit.fittedToHeap(100 << 20);

    private static final int LARGEST_MAX_BODY_BYTES = 1 << 29;

    /** A WebSocket message holds a frame's headers too. */
    private static final int WEBSOCKET_MARGIN_BYTES = 2 << 20;

    /**
     * How a listener speaks STOMP.
     *
     * @param maxBodyBytes a larger body closes its connection; a limit over 512 MB is taken as that
     * @param allowedOrigins the web pages that may open a WebSocket, besides those on the broker's own address
     */
    public record Settings(
            boolean webSocket, int maxBodyBytes, List<String> allowedOrigins, AdvisoryBodies advisories) {}

    private final Engine engine;
    private final Executor engineThread;
    private final StompSocketHandler.Options options;
    private final WebSocketOrigins origins;

    /**
     * Serves clients from this engine.
     *
     * @param engineThread runs tasks in order on the engine's thread, never inside the caller, and follows them with an
     *     {@link Engine#turn}. That thread may be the channels' own event loop.
     * @param inflaters inflates the bodies that JMS clients have compressed, away from the engine and the event loops
     */
    public StompProtocol(
            Engine engine, Executor engineThread, Executor inflaters, Security security, Settings settings) {
        this.engine = engine;
        this.engineThread = engineThread;
        int maxBodyBytes = Math.min(LARGEST_MAX_BODY_BYTES, settings.maxBodyBytes());
        options = new StompSocketHandler.Options(
                settings.webSocket(), maxBodyBytes, inflaters, security, settings.advisories());
        origins = new WebSocketOrigins(settings.allowedOrigins());
    }

    @Override
    protected void initChannel(Channel channel) {
        if (options.webSocket()) {
            WebSocketUpgrade.addTo(channel.pipeline(), origins, options.maxBodyBytes() + WEBSOCKET_MARGIN_BYTES);
        }
        channel.pipeline()
                .addLast(new StompSocketHandler(
                        channel, engineThread, options, (wire, id) -> new StompRequestHandler(engine, wire, id)));
    }
}
