package io.waybill.openwire.transport;

import io.waybill.openwire.codec.Outbound;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** The engine thread's end of one connection. It collects what is sent in a turn and passes it on in one piece. */
public final class Wire {

    private final SocketHandler socket;
    private final Traffic traffic;
    private final Executor engineThread;
    private final Runnable flush = this::flush;
    private List<Outbound> collected = new ArrayList<>();
    private long collectedBytes;
    private boolean closed;

    Wire(SocketHandler socket, Traffic traffic, Executor engineThread) {
        this.socket = socket;
        this.traffic = traffic;
        this.engineThread = engineThread;
    }

    /** As in {@code tcp://192.0.2.7:50412}. */
    public String remoteAddress() {
        return socket.remoteAddress();
    }

    /** Queues a command. It leaves with the others when the engine thread has finished its current task. */
    public void send(Outbound command) {
        if (closed) {
            return;
        }
        if (collected.isEmpty()) {
            engineThread.execute(flush);
        }
        collected.add(command);
        collectedBytes += command.estimatedBytes();
    }

    /** Whether messages should wait in their queues for now. If so, {@link Receiver#drained()} follows. */
    public boolean isCongested() {
        return traffic.isCongested(collectedBytes);
    }

    /** Stops or resumes reading. Requests that were already read still arrive. */
    public void pauseReading(boolean paused) {
        if (traffic.hold(paused)) {
            socket.onEventLoop(socket::updateReading);
        }
    }

    /** Closes once what was sent has left, or after a short wait. */
    public void close() {
        flush();
        closed = true;
        socket.onEventLoop(socket::closeWhenWritten);
    }

    /** Closes as {@link #close()} does, and logs why. */
    public void close(String reason) {
        if (!closed) {
            socket.logClosing(reason);
            close();
        }
    }

    private void flush() {
        if (collected.isEmpty()) {
            return;
        }
        List<Outbound> batch = collected;
        traffic.queued(collectedBytes);
        collected = new ArrayList<>();
        collectedBytes = 0;
        socket.onEventLoop(() -> socket.write(batch));
    }
}
