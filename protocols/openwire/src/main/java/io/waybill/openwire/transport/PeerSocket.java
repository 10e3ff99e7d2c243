package io.waybill.openwire.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.waybill.openwire.codec.Command;
import io.waybill.openwire.codec.MalformedFrameException;
import io.waybill.openwire.codec.PeerDecoder;
import io.waybill.openwire.codec.PeerEncoder;
import io.waybill.openwire.codec.PeerFrame;
import io.waybill.openwire.codec.RemoteError;
import io.waybill.openwire.codec.WireFormat;
import io.waybill.security.LoginFailure;
import io.waybill.transport.EngineEndpoint;
import io.waybill.transport.LoginFrames;
import io.waybill.transport.SocketListener;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The event loop's side of a connection to another broker, whichever of the two dialled. */
public final class PeerSocket extends FramedSocket<PeerFrame, PeerFrame>
        implements FrameSplitter.Sink, LoginFrames<PeerFrame> {

    /** Makes what takes a broker's frames. It is called on the event loop, and its result on the engine thread. */
    public interface Listener extends Function<PeerTransport, SocketListener<PeerFrame>> {}

    /** An event by which a handler further up the pipeline ends the connection. */
    public record Fault(String reason) {}

    private static final PeerFrame KEEP_ALIVE = new PeerFrame.ClientCommand(Command.Signal.KEEP_ALIVE);

    private volatile WireFormat.Provider provider = WireFormat.Provider.UNKNOWN;
    private volatile @Nullable String fault;

    private final int maxFrameBytes;
    private final WireFormat offer;
    private final FrameSplitter splitter;
    private final SocketListener<PeerFrame> listener;
    private PeerEncoder encoder = new PeerEncoder(WireFormat.NEWEST_VERSION);
    private @Nullable PeerDecoder decoder;
    private boolean introduced;

    private PeerSocket(
            Channel channel,
            Executor engineThread,
            int maxFrameBytes,
            WireFormat offer,
            @Nullable FrameSplitter inUse,
            Listener acceptor) {
        super("bridge", channel, engineThread, KEEP_ALIVE);
        this.maxFrameBytes = maxFrameBytes;
        this.offer = offer;
        splitter = inUse == null ? new FrameSplitter(this) : inUse.redirectedTo(this);
        introduced = inUse == null;
        listener = acceptor.apply(new Transport());
    }

    /** For a channel that has just connected to another broker. */
    public static PeerSocket dialled(
            Channel channel, Executor engineThread, int maxFrameBytes, WireFormat offer, Listener acceptor) {
        return new PeerSocket(channel, engineThread, maxFrameBytes, offer, null, acceptor);
    }

    /** Takes over from a listener's handler, on terms that are agreed, in the middle of a read. */
    static PeerSocket accepted(
            Channel channel,
            Executor engineThread,
            OpenWireSocketHandler.Options options,
            WireFormat format,
            FrameSplitter splitter) {
        var socket =
                new PeerSocket(channel, engineThread, options.maxFrameBytes(), format, splitter, options.bridges());
        socket.requireLogin(options.security(), socket);
        socket.agreeOn(format);
        return socket;
    }

    /** A bridge confirms and sums up once for each run of frames. */
    @Override
    protected int requestsAtOnce() {
        return 256;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        if (decoder == null) {
            ByteBuf out = channel.alloc().ioBuffer();
            offer.write(out, maxFrameBytes);
            channel.writeAndFlush(out).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof Fault told) {
            giveUp(told.reason());
        } else {
            context.fireUserEventTriggered(event);
        }
    }

    @Override
    public @Nullable Login loginIn(PeerFrame frame) {
        return frame instanceof PeerFrame.ClientCommand ordinary
                        && ordinary.request().command() instanceof Command.ConnectionInfo info
                ? new Login(info.userName(), info.password())
                : null;
    }

    @Override
    public void refuseLogin(PeerFrame login, LoginFailure failure) {
        sendNow(new PeerFrame.Fatal(RemoteError.denial(failure.reason())));
        closeAfterPause();
    }

    private void agreeOn(WireFormat format) {
        encoder = new PeerEncoder(format.version());
        decoder = new PeerDecoder(format.version());
        watchInactivity(format);
    }

    /** The bridge logs the reason, once, however often it tries again. */
    @Override
    void giveUp(String reason) {
        fault = reason;
        closeNow();
    }

    @Override
    public boolean accepts(int length) {
        if (decoder == null && (length <= 0 || length > InboundDecoder.MAX_HANDSHAKE_BYTES)) {
            throw new MalformedFrameException("what answers there does not speak OpenWire");
        }
        int limit = introduced ? maxFrameBytes : InboundDecoder.MAX_ANONYMOUS_FRAME_BYTES;
        if (length <= 0 || length > limit) {
            throw InboundDecoder.wrongSize(length, limit, introduced);
        }
        return true;
    }

    /** Passing over a forwarded message would lose it or break an order, so {@link #accepts} has thrown instead. */
    @Override
    public void oversized(ByteBuf buffer, int start, int headLength, int length) {
        throw InboundDecoder.wrongSize(length, maxFrameBytes, introduced);
    }

    @Override
    public void slowFrame(ByteBuf buffer, int start, int length) {
        PeerDecoder agreed = Objects.requireNonNull(decoder);
        decodeElsewhere(
                () -> FrameSplitter.releasing(buffer, () -> agreed.decode(buffer, start, length)),
                frame -> passOn(frame, length));
    }

    @Override
    public void frame(ByteBuf buffer, int start, int length) {
        if (decoder == null) {
            provider = WireFormat.provider(buffer, start, length);
            agreeOn(offer.agreeWith(buffer, start, length));
            return;
        }
        passOn(decoder.decode(buffer, start, length), length);
    }

    private void passOn(PeerFrame frame, int length) {
        if (frame instanceof PeerFrame.ClientCommand ordinary) {
            introduced |= ordinary.request().command() instanceof Command.ConnectionInfo;
            if (ordinary.request().command() == Command.Signal.KEEP_ALIVE) {
                if (ordinary.request().responseRequired()) {
                    sendKeepAlive();
                }
                return;
            }
        }
        decoded(frame, length);
    }

    @Override
    FrameSplitter splitter() {
        return splitter;
    }

    @Override
    protected SocketListener<PeerFrame> listener() {
        return listener;
    }

    @Override
    protected int estimatedBytes(PeerFrame frame) {
        return frame.estimatedBytes();
    }

    /** If unsent replies stopped the reading, two busy brokers could each wait for the other to read. */
    @Override
    protected boolean isMessage(PeerFrame frame) {
        return true;
    }

    @Override
    protected void encode(PeerFrame frame, ByteBuf out) {
        encoder.encode(frame, out);
    }

    private final class Transport extends EngineEndpoint<PeerFrame> implements PeerTransport {
        Transport() {
            super(PeerSocket.this);
        }

        @Override
        public WireFormat.Provider provider() {
            return provider;
        }

        @Override
        public @Nullable String fault() {
            return fault;
        }
    }
}
