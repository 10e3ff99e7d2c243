package io.waybill.stomp.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.handler.ssl.SslHandler;
import io.waybill.core.message.MessageId;
import io.waybill.security.LoginFailure;
import io.waybill.security.Security;
import io.waybill.stomp.codec.AdvisoryBodies;
import io.waybill.stomp.codec.FrameEncoder;
import io.waybill.stomp.codec.Outbound;
import io.waybill.stomp.codec.Request;
import io.waybill.stomp.codec.RequestDecoder;
import io.waybill.transport.EngineEnd;
import io.waybill.transport.Inbox;
import io.waybill.transport.LoginFrames;
import io.waybill.transport.SocketEnd;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The event loop's end of a STOMP connection. */
public final class SocketHandler extends SocketEnd<Request, Outbound> implements LoginFrames<Request> {

    /**
     * What all connections of a listener have in common.
     *
     * @param inflaters where compressed bodies are inflated, and large maps converted
     */
    public record Options(
            boolean webSocket, int maxBodyBytes, Executor inflaters, Security security, AdvisoryBodies advisories) {}

    private static final Logger LOG = LoggerFactory.getLogger(SocketHandler.class);

    private static final long CONNECT_TIMEOUT_MS = 30_000;

    /** Message ids and the names of temporary destinations start with it, so it must never come again. */
    private final String connectionId = MessageId.MINTED_PREFIX + UUID.randomUUID();

    private final Options options;
    private final RequestDecoder decoder;
    private final Inbox<Request> inbox;
    private FrameEncoder encoder;
    private int webSocketBytes;

    /** The inbox is made here, from the other end and the connection's id, and then called only on the engine thread. */
    public SocketHandler(
            Channel channel,
            Executor engineThread,
            Options options,
            BiFunction<EngineEnd<Outbound>, String, Inbox<Request>> inboxes) {
        super("STOMP", options.webSocket() ? "ws" : "tcp", channel, engineThread);
        this.options = options;
        decoder = new RequestDecoder(connectionId, options.maxBodyBytes(), this::reportIgnored);
        encoder = new FrameEncoder(null, connectionId, options.maxBodyBytes(), options.advisories());
        inbox = inboxes.apply(new EngineEnd<>(this), connectionId);
        requireLogin(options.security(), this);
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        setTimer(channel.eventLoop()
                .schedule(
                        () -> refuse("no CONNECT came within " + CONNECT_TIMEOUT_MS + " ms"),
                        CONNECT_TIMEOUT_MS,
                        MILLISECONDS));
        context.fireChannelActive();
    }

    @Override
    protected void read(ByteBuf input) {
        webSocketBytes = 0;
        if (decoder.feed(input, this::accept)) {
            int frameBytes = decoder.partialFrameBytes();
            decodeElsewhere(decoder::decodeComplete, request -> accept(request, frameBytes));
        }
    }

    /** This much of a WebSocket frame has come, and waits for the rest. */
    void heldByWebSocket(int bytes) {
        webSocketBytes = bytes;
        measurePartialFrame();
    }

    private void accept(Request request, int frameBytes) {
        if (request.command() instanceof Request.Connect connect) {
            setTimer(null);
            encoder = new FrameEncoder(connect.version(), connectionId, options.maxBodyBytes(), options.advisories());
        }
        decoded(request, frameBytes);
    }

    @Override
    public @Nullable Login loginIn(Request request) {
        return request.command() instanceof Request.Connect connect ? connect.login() : null;
    }

    @Override
    public void refuseLogin(Request request, LoginFailure failure) {
        sendNow(new Outbound.Failure(failure.reason(), request.receipt()));
        closeWhenWritten();
    }

    private void reportIgnored(String header) {
        LOG.warn(
                "Ignored the header {} from {}, and will not log more of them: Waybill does not support it",
                header.replaceAll("\\p{Cc}", "?"),
                remoteAddress());
    }

    @Override
    protected void encode(Outbound frame, ByteBuf out) {
        try {
            encoder.encode(frame, out);
        } catch (IOException e) {
            unreadable((Outbound.Dispatch) frame, e, out);
        }
        if (frame instanceof Outbound.Connected connected) {
            startHeartBeats(connected.request());
        }
    }

    /** The client gets an ERROR in its place, because an empty body would pass for the message. */
    private void unreadable(Outbound.Dispatch dispatch, IOException cause, ByteBuf out) {
        String reason = "The body of " + dispatch.message().id() + " cannot be sent over STOMP: " + cause.getMessage();
        encoder.error(new Outbound.Failure(reason, null), out);
        Consumer<String> whenUnreadable = dispatch.whenUnreadable();
        if (whenUnreadable != null) {
            onEngineThread(() -> whenUnreadable.accept(reason));
        }
    }

    /** They go first in the pipeline, so that part of a long WebSocket message counts as a sign of life. */
    private void startHeartBeats(Request.Connect agreed) {
        if (agreed.brokerBeatMs() > 0 || agreed.clientBeatMs() > 0) {
            channel.pipeline().addFirst(new HeartBeats(agreed, () -> sendNow(new Outbound.HeartBeat()), this::refuse));
        }
    }

    @Override
    protected @Nullable Executor slowEncoder(Outbound frame) {
        return frame instanceof Outbound.Dispatch dispatch && dispatch.isSlowToEncode() ? options.inflaters() : null;
    }

    /** Many browser clients expect one frame in each WebSocket message. */
    @Override
    protected boolean packsFrames() {
        return !options.webSocket();
    }

    /** Reading goes on for a moment: to close on unread input sends a reset, which can destroy the last frame. */
    @Override
    protected void hangUp() {
        if (options.webSocket()) {
            channel.writeAndFlush(new CloseWebSocketFrame(WebSocketCloseStatus.NORMAL_CLOSURE))
                    .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        } else if (channel.pipeline().get(SslHandler.class) != null) {
            channel.pipeline()
                    .get(SslHandler.class)
                    .closeOutbound()
                    .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        } else if (channel instanceof DuplexChannel duplex) {
            duplex.shutdownOutput().addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        }
    }

    @Override
    protected int partialFrameBytes() {
        return decoder.partialFrameBytes() + webSocketBytes;
    }

    @Override
    protected void discardPartialFrame() {
        decoder.discardPartialFrame();
    }

    @Override
    protected Inbox<Request> inbox() {
        return inbox;
    }

    @Override
    protected int estimatedBytes(Outbound frame) {
        return frame.estimatedBytes();
    }

    @Override
    protected boolean isMessage(Outbound frame) {
        return frame instanceof Outbound.Dispatch;
    }
}
