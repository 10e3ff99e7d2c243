package io.waybill.openwire.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.waybill.openwire.codec.CommandEncoder;
import io.waybill.openwire.codec.MalformedFrameException;
import io.waybill.openwire.codec.Outbound;
import io.waybill.openwire.codec.WireFormat;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The event loop's end of one connection. */
public final class SocketHandler extends ChannelInboundHandlerAdapter {

    /**
     * What all connections of a listener have in common.
     *
     * @param handshakeTimeoutMs the wait for the client's WireFormatInfo. ConnectionInfo can have no such limit,
     *     because the stock client sends it only when the application first uses the connection.
     */
    public record Options(
            String brokerId, String brokerName, boolean promptAcks, int maxFrameBytes, long handshakeTimeoutMs) {}

    private static final Logger LOG = LoggerFactory.getLogger(SocketHandler.class);

    /** Commands share a buffer up to this size; a larger message gets its own. */
    private static final int MAX_SHARED_BUFFER_BYTES = 256 << 10;

    /** How long a closing connection waits for the client to take its last replies. */
    private static final long LINGER_MS = 2000;

    private final Channel channel;
    private final Executor engineThread;
    private final Options options;
    private final String remoteAddress;
    private final Traffic traffic = new Traffic();
    private final Inbound inbound;
    private final Framer framer;
    private final Receiver receiver;
    private CommandEncoder encoder = new CommandEncoder(WireFormat.NEWEST_VERSION);
    private @Nullable Liveness liveness;
    private @Nullable Future<?> timer;
    private boolean closing;

    /** The receiver is made here, on the event loop, and from then on is called only on the engine thread. */
    public SocketHandler(Channel channel, Executor engineThread, Options options, Function<Wire, Receiver> receivers) {
        this.channel = channel;
        this.engineThread = engineThread;
        this.options = options;
        remoteAddress = url(channel.remoteAddress());
        inbound = new Inbound(options.maxFrameBytes(), this::negotiated, this::sendKeepAlive);
        framer = new Framer(inbound);
        receiver = receivers.apply(new Wire(this, traffic));
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        ByteBuf offer = channel.alloc().ioBuffer();
        WireFormat.writeOffer(offer, options.maxFrameBytes());
        sendNow(offer);
        long limitMs = options.handshakeTimeoutMs();
        setTimer(channel.eventLoop()
                .schedule(() -> refuse("no handshake came within " + limitMs + " ms"), limitMs, MILLISECONDS));
        context.fireChannelActive();
    }

    private void negotiated(WireFormat format) {
        encoder = new CommandEncoder(format.version());
        sendNow(new Outbound.BrokerInfo(
                options.brokerId(), options.brokerName(), url(channel.localAddress()), options.promptAcks()));
        setTimer(null);
        if (format.inactivityMs() > 0) {
            var watch = new Liveness(format);
            liveness = watch;
            setTimer(channel.eventLoop()
                    .scheduleWithFixedDelay(() -> tick(watch, format), watch.tickMs(), watch.tickMs(), MILLISECONDS));
        }
    }

    private void tick(Liveness watch, WireFormat format) {
        if (watch.peerIsGone(channel.config().isAutoRead())) {
            refuse("nothing was heard from it for " + format.inactivityMs() + " ms");
        } else if (watch.keepAliveIsDue()) {
            sendKeepAlive();
        }
    }

    /** Behind a backlog it would tell the client nothing, and would only add to the backlog. */
    private void sendKeepAlive() {
        if (channel.isWritable()) {
            sendNow(Outbound.Signal.KEEP_ALIVE);
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf input = (ByteBuf) message;
        try {
            if (liveness != null) {
                liveness.heard();
            }
            if (!closing) {
                framer.feed(input);
            }
        } catch (MalformedFrameException e) {
            refuse(String.valueOf(e.getMessage()));
        } finally {
            input.release();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        handOver();
    }

    private void handOver() {
        Inbound.Batch batch = inbound.take();
        if (batch == null) {
            return;
        }
        traffic.handedOver(batch.bytes());
        onEngineThread(() -> {
            receiver.received(batch.requests());
            if (traffic.handled(batch.bytes())) {
                onEventLoop(this::updateReading);
            }
        });
        updateReading();
    }

    void updateReading() {
        boolean mayRead = traffic.mayRead();
        if (mayRead != channel.config().isAutoRead()) {
            channel.config().setAutoRead(mayRead);
        }
    }

    /** Encodes a turn's commands into as few buffers as it can, and flushes once. */
    void write(List<Outbound> batch, @Nullable Runnable whenWritten) {
        if (!channel.isActive()) {
            return;
        }
        int start = 0;
        int bytes = 0;
        for (int i = 0; i < batch.size(); i++) {
            int next = batch.get(i).estimatedBytes();
            if (i > start && next > MAX_SHARED_BUFFER_BYTES - bytes) {
                writeBuffer(batch.subList(start, i), bytes, null);
                start = i;
                bytes = 0;
            }
            bytes += next;
        }
        writeBuffer(batch.subList(start, batch.size()), bytes, whenWritten);
        channel.flush();
        if (liveness != null) {
            liveness.spoke();
        }
        updateReading();
    }

    private void writeBuffer(List<Outbound> commands, int estimatedBytes, @Nullable Runnable whenWritten) {
        ByteBuf out = channel.alloc().ioBuffer(estimatedBytes);
        long replies = 0;
        for (Outbound command : commands) {
            encoder.encode(command, out);
            replies += command instanceof Outbound.MessageDispatch ? 0 : command.estimatedBytes();
        }
        long replyBytes = replies;
        traffic.writing(replyBytes);
        channel.write(out).addListener(result -> {
            if (!result.isSuccess()) {
                closeNow();
                return;
            }
            traffic.written(replyBytes);
            if (whenWritten != null) {
                onEngineThread(whenWritten);
            }
            updateReading();
        });
    }

    private void sendNow(Outbound command) {
        ByteBuf out = channel.alloc().ioBuffer();
        encoder.encode(command, out);
        sendNow(out);
    }

    private void sendNow(ByteBuf frame) {
        channel.writeAndFlush(frame).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    }

    void closeWhenWritten() {
        if (!closing) {
            closeAfterPause();
            channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        }
    }

    void closeAfterPause() {
        if (!closing) {
            closing = true;
            setTimer(channel.eventLoop().schedule(this::closeNow, LINGER_MS, MILLISECONDS));
        }
    }

    private void refuse(String reason) {
        if (!closing) {
            logClosing(reason);
        }
        closeNow();
    }

    private void closeNow() {
        closing = true;
        channel.close().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
    }

    /** A reason may quote a client's ids, which must not be able to forge log lines. */
    void logClosing(String reason) {
        LOG.warn("Closed the OpenWire connection from {}: {}", remoteAddress, reason.replaceAll("\\p{Cc}", "?"));
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (!closing && framer.partialBytes() > 0) {
            logClosing("it ended " + framer.partialBytes() + " bytes into a frame");
        }
        closing = true;
        setTimer(null);
        framer.discard();
        handOver();
        onEngineThread(receiver::disconnected);
        context.fireChannelInactive();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException) {
            // A reset is how many clients and health checks say goodbye.
            LOG.debug("The OpenWire connection from {} broke: {}", remoteAddress, cause.toString());
            channel.close().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
        } else {
            fail(cause);
        }
    }

    private void fail(Throwable cause) {
        LOG.error("Closed the OpenWire connection from {} after an internal error", remoteAddress, cause);
        closeNow();
    }

    private void setTimer(@Nullable Future<?> next) {
        if (timer != null) {
            timer.cancel(false);
        }
        timer = next;
    }

    String remoteAddress() {
        return remoteAddress;
    }

    void onEventLoop(Runnable task) {
        if (channel.eventLoop().inEventLoop()) {
            closeOnError(task);
        } else if (channel.isOpen()) {
            channel.eventLoop().execute(() -> closeOnError(task));
        }
    }

    /** A write that fails half way has dropped commands, and a client that is left connected would wait for them. */
    private void closeOnError(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            fail(e);
        }
    }

    private void onEngineThread(Runnable task) {
        try {
            engineThread.execute(task);
        } catch (RejectedExecutionException brokerIsStopping) {
            if (channel.isOpen()) {
                onEventLoop(this::closeNow);
            }
        }
    }

    private static String url(@Nullable SocketAddress address) {
        if (address instanceof InetSocketAddress inet) {
            String host = inet.getHostString();
            return "tcp://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + inet.getPort();
        }
        return String.valueOf(address);
    }
}
