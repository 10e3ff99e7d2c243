package io.waybill.simulation.client;

import io.waybill.core.engine.Engine;
import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.SessionListener;
import io.waybill.core.engine.session.EngineSession;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** One connection. What the engine flushes waits in it, as things for the application to do, until that reads. */
final class SimulatedConnection implements SessionListener {

    final Engine engine;
    final Session client;

    Runnable onAckTimeout = () -> {};

    private final List<Runnable> unflushed = new ArrayList<>();
    private final ArrayDeque<Runnable> readable = new ArrayDeque<>();
    private boolean heard = true;
    private boolean hungUp;

    SimulatedConnection(Engine engine, ClientInfo info) throws Refusal {
        this.engine = engine;
        this.client = engine.connect(info, this);
    }

    void write(Runnable frame) {
        unflushed.add(frame);
    }

    /** Returns whether there was anything to read. */
    boolean read() {
        Runnable frame = readable.pollFirst();
        if (frame != null) {
            frame.run();
        }
        return frame != null;
    }

    boolean isHeard() {
        return heard;
    }

    boolean isAtEnd() {
        return hungUp && readable.isEmpty();
    }

    /** Whether the engine has ended this client. The news of that waits its turn. */
    boolean isEvicted() {
        return !EngineSession.contextOf(client).isOpen();
    }

    @Override
    public void flush(long messageBytes) {
        readable.addAll(unflushed);
        unflushed.clear();
        if (messageBytes > 0) {
            readable.addLast(() -> client.flushed(messageBytes));
        }
    }

    @Override
    public void reading(boolean on) {
        heard = on;
    }

    @Override
    public void disconnect(String reason) {
        hungUp = true;
        if (reason.contains("ack-timeout")) {
            onAckTimeout.run();
        }
    }
}
