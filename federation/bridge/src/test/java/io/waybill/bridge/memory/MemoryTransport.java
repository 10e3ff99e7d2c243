package io.waybill.bridge.memory;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.waybill.openwire.OpenWireProtocol;
import io.waybill.openwire.codec.PeerDecoder;
import io.waybill.openwire.codec.PeerEncoder;
import io.waybill.openwire.codec.PeerFrame;
import io.waybill.openwire.codec.WireFormat;
import io.waybill.openwire.transport.PeerSocket;
import io.waybill.openwire.transport.PeerTransport;
import io.waybill.security.Identity;
import io.waybill.transport.SocketListener;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** One end of a connection. Frames pass through the real codec, and wait until {@link #read} is called on the other end. */
public final class MemoryTransport implements PeerTransport {

    private final PeerEncoder encoder = new PeerEncoder(WireFormat.NEWEST_VERSION);
    private final PeerDecoder decoder = new PeerDecoder(WireFormat.NEWEST_VERSION);
    private final List<PeerFrame> unflushed = new ArrayList<>();
    private final ArrayDeque<ByteBuf> unread = new ArrayDeque<>();
    private final Executor engineThread;
    private final String remoteAddress;
    private final UnaryOperator<PeerFrame> onArrival;
    /** While this is set, the bridge's attempts to send throw it. */
    public Supplier<RuntimeException> sendFault;

    private MemoryTransport other;
    private SocketListener<PeerFrame> listener;
    private boolean paused;
    private boolean closed;

    MemoryTransport(Executor engineThread, String remoteAddress, UnaryOperator<PeerFrame> onArrival) {
        this.engineThread = engineThread;
        this.remoteAddress = remoteAddress;
        this.onArrival = onArrival;
    }

    void open(MemoryTransport otherEnd, PeerSocket.Listener owner) {
        other = otherEnd;
        listener = owner.apply(this);
    }

    /** Passes some of what has come to the engine's thread. It learns of the other end's close only after all that. */
    public void read(int maxFrames) {
        if (closed || paused) {
            return;
        }
        List<PeerFrame> frames = new ArrayList<>();
        while (frames.size() < maxFrames && !unread.isEmpty()) {
            ByteBuf bytes = unread.removeFirst();
            frames.add(onArrival.apply(decoder.decode(bytes, Integer.BYTES, bytes.getInt(0))));
        }
        if (!frames.isEmpty()) {
            engineThread.execute(() -> listener.received(frames));
        } else if (other.closed) {
            cut();
        }
    }

    /** This end breaks, and loses what it has not read or flushed. The other end does not know yet. */
    public void cut() {
        if (!closed) {
            closed = true;
            engineThread.execute(listener::disconnected);
        }
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public String remoteAddress() {
        return remoteAddress;
    }

    @Override
    public Identity identity(String claimedUser) {
        return Identity.unchecked(claimedUser);
    }

    @Override
    public WireFormat.Provider provider() {
        return new WireFormat.Provider(WireFormat.NEWEST_EXTENSIONS, OpenWireProtocol.DEFAULT_MAX_FRAME_BYTES);
    }

    @Override
    public String fault() {
        return null;
    }

    @Override
    public void send(PeerFrame frame) {
        if (sendFault != null) {
            throw sendFault.get();
        }
        unflushed.add(frame);
    }

    @Override
    public void flush(Runnable whenWritten) {
        if (closed) {
            return;
        }
        for (PeerFrame frame : unflushed) {
            ByteBuf bytes = Unpooled.buffer();
            encoder.encode(frame, bytes);
            other.unread.addLast(bytes);
        }
        unflushed.clear();
        if (whenWritten != null) {
            engineThread.execute(whenWritten);
        }
    }

    @Override
    public void pauseReading(boolean pause) {
        paused = pause;
    }

    @Override
    public void close() {
        flush(null);
        cut();
    }

    @Override
    public void turnAway(String reason) {
        close();
    }
}
