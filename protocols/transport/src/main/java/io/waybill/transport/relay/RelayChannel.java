package io.waybill.transport.relay;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.AbstractChannel;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.EventLoop;
import io.netty.channel.RecvByteBufAllocator;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One client's bytes on a {@link RelayLink}. It behaves as a socket does: a write is done once the other end has given
 * credit for it, and credit is given only for what has been read. It has the client's addresses, and fits any event loop.
 */
public final class RelayChannel extends AbstractChannel {
    private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);
    private static final int MAX_FRAME_BYTES = 128 << 10;

    /** What a frame costs in credit beyond its bytes, so that tiny ones cannot fill the heap. */
    private static final int FRAME_OVERHEAD_BYTES = 96;

    /** The user event at a follower for {@link #limitReceiveBuffer}. */
    public record BufferLimit(int bytes) {}

    final int number;
    final String listener;
    final ClientOrigin origin;

    private final RelayLink link;
    private final ChannelConfig config = new SocketlessConfig(this);
    private final Queue<ByteBuffer> inbound = new ConcurrentLinkedQueue<>();
    private final AtomicInteger credit = new AtomicInteger(RelayLink.MIN_WINDOW_BYTES);
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile boolean open = true;
    private volatile boolean hasLoop;
    private volatile boolean peerHungUp;
    private volatile boolean peerClosed;
    private volatile boolean turnedAway;
    private volatile @Nullable String lostBecause;
    private volatile int peerBufferBytes;
    private volatile int bufferLimitBytes;

    // Only for the event loop.
    private int owedBytes = RelayLink.MIN_WINDOW_BYTES;
    private int unreturnedBytes;
    private int toldBufferBytes;
    private int knownPeerBufferBytes;
    private boolean readWanted;
    private boolean draining;

    RelayChannel(RelayLink link, int number, String listener, ClientOrigin origin) {
        super(null);
        this.link = link;
        this.number = number;
        this.listener = listener;
        this.origin = origin;
    }

    /** At the leader: it goes the way of a connection which that listening socket has accepted, or else is closed. */
    public void giveTo(@Nullable Channel listening) {
        if (listening == null) {
            doClose();
            return;
        }
        try {
            listening.eventLoop().execute(() -> {
                if (listening.isOpen()) {
                    listening.pipeline().fireChannelRead(this);
                } else {
                    doClose();
                }
            });
        } catch (RejectedExecutionException stopped) {
            doClose();
        }
    }

    /** At the leader, which serves clients but has no listener for this one. */
    public void turnAway() {
        link.send(RelayFrame.TURNED_AWAY.with(number, 0));
        doClose();
    }

    /** At the follower, once it is closed. */
    public boolean wasTurnedAway() {
        return turnedAway;
    }

    /**
     * At the leader: whether its client could have connected to that listener itself. The follower's own may ask for less,
     * as while a change of the configuration goes from node to node.
     */
    public boolean couldReach(boolean onLoopback, boolean needsCertificate) {
        return (!onLoopback || origin.remote().getAddress().isLoopbackAddress())
                && (!needsCertificate || !origin.certificates().isEmpty());
    }

    /** At the follower: the client has gone. What it sent still counts, so the leader reads the rest whatever holds it back. */
    public void hangUp() {
        link.send(RelayFrame.HANG_UP.with(number, 0));
        writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }

    /** At the follower: the client's socket can hold this much while it is not read. */
    public void tellReceiveBuffer(int bytes) {
        if (bytes != toldBufferBytes) {
            toldBufferBytes = bytes;
            link.send(RelayFrame.BUFFER.with(number, bytes));
        }
    }

    /** At the leader, from any thread. 0 lifts the limit. Returns how much could wait between the client and here. */
    public int limitReceiveBuffer(int bytes) {
        bufferLimitBytes = bytes;
        link.send(RelayFrame.BUFFER.with(number, bytes));
        return peerBufferBytes + link.windowBytes() + MAX_FRAME_BYTES;
    }

    /** At the leader: whether it was lost between the nodes, while its client was still there. */
    public boolean wasEndedByNodes() {
        return lostBecause != null && !peerHungUp && !peerClosed;
    }

    void received(RelayFrame kind, ByteBuffer payload) {
        switch (kind) {
            case DATA -> inbound.add(payload);
            case CREDIT -> credit.addAndGet(payload.getInt());
            case BUFFER -> peerBufferBytes = payload.getInt();
            case HANG_UP -> peerHungUp = true;
            case CLOSE -> peerClosed = true;
            case TURNED_AWAY -> turnedAway = true;
            case ABANDON -> lostBecause = "node " + link.peer() + " no longer follows this node";
            default -> throw new IllegalArgumentException(kind + " is for the link");
        }
        wake();
    }

    /** Ends it as a reset ends a socket. */
    void lose(String cause) {
        lostBecause = cause;
        wake();
    }

    /** Scheduled rather than queued, which lets the loop look at its sockets and timers first. */
    private void wake() {
        if (hasLoop && !woken.getAndSet(true)) {
            try {
                var unused = eventLoop().schedule(this::work, 0, TimeUnit.NANOSECONDS);
            } catch (RejectedExecutionException stopped) {
                doClose();
            }
        }
    }

    private void work() {
        woken.set(false);
        // Read first, so that all which came before the end is in the queue.
        boolean closed = peerClosed;
        String lost = lostBecause;
        if (!open) {
            return;
        }
        if (lost != null && !closed) {
            pipeline().fireExceptionCaught(new IOException(lost));
            unsafe().close(voidPromise());
            return;
        }
        if (peerBufferBytes != knownPeerBufferBytes) {
            knownPeerBufferBytes = peerBufferBytes;
            pipeline().fireUserEventTriggered(new BufferLimit(knownPeerBufferBytes));
        }
        ((RelayUnsafe) unsafe()).writeMore();
        if (!inbound.isEmpty() && (closed || peerHungUp || readWanted)) {
            readSome(closed || peerHungUp);
        }
        if (closed && inbound.isEmpty()) {
            unsafe().close(voidPromise());
        }
    }

    /** To {@code drain} is one read without an end, as Netty makes on a socket whose peer has hung up. */
    @SuppressWarnings("deprecation") // Netty has no other way to size reads.
    private void readSome(boolean drain) {
        RecvByteBufAllocator.Handle sizes = unsafe().recvBufAllocHandle();
        if (!draining) {
            sizes.reset(config);
        }
        draining = drain;
        do {
            ByteBuf buffer = sizes.allocate(alloc());
            sizes.attemptedBytesRead(buffer.writableBytes());
            sizes.lastBytesRead(fill(buffer));
            sizes.incMessagesRead(1);
            readWanted = false;
            pipeline().fireChannelRead(buffer);
        } while (open && !inbound.isEmpty() && (drain || sizes.continueReading()));
        sizes.readComplete();
        pipeline().fireChannelReadComplete();
        giveCredit();
    }

    private int fill(ByteBuf buffer) {
        for (ByteBuffer next = inbound.peek(); next != null && buffer.isWritable(); next = inbound.peek()) {
            int bytes = Math.min(next.remaining(), buffer.writableBytes());
            buffer.writeBytes(next.array(), next.arrayOffset() + next.position(), bytes);
            next.position(next.position() + bytes);
            unreturnedBytes += bytes;
            if (!next.hasRemaining()) {
                inbound.poll();
                unreturnedBytes += FRAME_OVERHEAD_BYTES;
            }
        }
        return buffer.readableBytes();
    }

    private void giveCredit() {
        int window = bufferLimitBytes == 0 ? link.windowBytes() : Math.min(bufferLimitBytes, link.windowBytes());
        int more = window - (owedBytes - unreturnedBytes);
        if (open && unreturnedBytes >= RelayLink.MIN_WINDOW_BYTES / 2 && more >= window / 4) {
            owedBytes = window;
            unreturnedBytes = 0;
            link.send(RelayFrame.CREDIT.with(number, more));
        }
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer pending) throws Exception {
        while (open && !pending.isEmpty()) {
            byte[] frame = nextFrame(pending, Math.min(MAX_FRAME_BYTES, credit.get() - FRAME_OVERHEAD_BYTES));
            int bytes = frame.length - RelayFrame.HEADER_BYTES;
            if (bytes > 0) {
                credit.addAndGet(-bytes - FRAME_OVERHEAD_BYTES);
                send(frame);
            } else if (((ByteBuf) pending.current()).isReadable()) {
                return;
            }
            pending.removeBytes(bytes);
        }
    }

    private byte[] nextFrame(ChannelOutboundBuffer pending, int mostBytes) throws Exception {
        long[] waiting = {0};
        pending.forEachFlushedMessage(next -> (waiting[0] += ((ByteBuf) next).readableBytes()) < mostBytes);
        byte[] frame = RelayFrame.DATA.withRoom(number, (int) Math.max(0, Math.min(mostBytes, waiting[0])));
        ByteBuf room = Unpooled.wrappedBuffer(frame).writerIndex(RelayFrame.HEADER_BYTES);
        pending.forEachFlushedMessage(next -> {
            ByteBuf part = (ByteBuf) next;
            return room.writeBytes(part, part.readerIndex(), Math.min(part.readableBytes(), room.writableBytes()))
                    .isWritable();
        });
        return frame;
    }

    private void send(byte[] frame) {
        if (origin.secure()) {
            link.sendEncrypted(number, ByteBuffer.wrap(frame).position(RelayFrame.HEADER_BYTES));
        } else {
            link.send(frame);
        }
    }

    @Override
    protected Object filterOutboundMessage(Object message) {
        if (message instanceof ByteBuf) {
            return message;
        }
        throw new UnsupportedOperationException(
                "cannot relay a " + message.getClass().getName());
    }

    @Override
    protected void doBeginRead() {
        readWanted = true;
        if (!inbound.isEmpty()) {
            wake();
        }
    }

    @Override
    protected void doRegister(ChannelPromise registered) {
        hasLoop = true;
        registered.setSuccess();
        wake();
    }

    @Override
    protected void doClose() {
        if (open) {
            open = false;
            inbound.clear();
            link.forget(this);
            link.send((lostBecause == null ? RelayFrame.CLOSE : RelayFrame.ABANDON).with(number, 0));
        }
    }

    @Override
    protected void doDisconnect() {
        doClose();
    }

    @Override
    protected void doBind(SocketAddress address) {
        throw new UnsupportedOperationException("it has its client's addresses");
    }

    @Override
    protected boolean isCompatible(EventLoop loop) {
        return true;
    }

    @Override
    protected SocketAddress localAddress0() {
        return origin.local();
    }

    @Override
    protected SocketAddress remoteAddress0() {
        return origin.remote();
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new RelayUnsafe();
    }

    @Override
    public ChannelConfig config() {
        return config;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public boolean isActive() {
        return open;
    }

    @Override
    public ChannelMetadata metadata() {
        return METADATA;
    }

    private final class RelayUnsafe extends AbstractUnsafe {
        void writeMore() {
            flush0();
        }

        @Override
        public void connect(SocketAddress remote, SocketAddress local, ChannelPromise promise) {
            promise.setFailure(new UnsupportedOperationException("it is connected from the start"));
        }
    }

    /** A listener sets a socket's options on all that it accepts. Those are the follower's to set. */
    private final class SocketlessConfig extends DefaultChannelConfig {
        SocketlessConfig(Channel owner) {
            super(owner);
        }

        @Override
        public <T> boolean setOption(ChannelOption<T> option, T value) {
            super.setOption(option, value);
            return true;
        }

        @Override
        protected void autoReadCleared() {
            readWanted = false;
        }
    }
}
