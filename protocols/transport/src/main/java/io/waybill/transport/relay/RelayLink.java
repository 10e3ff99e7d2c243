package io.waybill.transport.relay;

import io.netty.util.concurrent.EventExecutor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One end of the link that carries all of a follower's clients to its leader. Each channel has its own credit, so a
 * client that is held back holds up no other. A link that falls silent ends, and its channels with it. Any thread may
 * call.
 */
public final class RelayLink {
    /** What a channel may be sent before it has given credit. Both ends must agree on it. */
    static final int MIN_WINDOW_BYTES = 8 << 10;

    private static final int MAX_WINDOW_BYTES = 512 << 10;

    /** The channels of a link share this part of the heap as their windows. */
    private static final int PART_OF_HEAP = 64;

    private static final long WINDOWS_BYTES = Runtime.getRuntime().maxMemory() / PART_OF_HEAP;
    private static final long TICK_MS = 25;
    private static final int BEATS_PER_SILENCE = 8;
    private static final Logger LOG = LoggerFactory.getLogger(RelayLink.class);

    /** Takes messages to the other end, whole and in order. It never blocks. */
    public interface Wire {
        void send(byte[] message);

        void close(String cause);
    }

    /** The leader's listeners. */
    public interface Listeners {
        boolean areOpen();

        /** The channel has no event loop yet. It must not block. */
        void accept(String listener, RelayChannel client);
    }

    private final String peer;
    private final EventExecutor timer;
    private final long silenceTicks;

    /** Null at the follower. */
    private final @Nullable Listeners listeners;

    private final Map<Integer, RelayChannel> channels = new ConcurrentHashMap<>();
    private final AtomicInteger lastNumber = new AtomicInteger();
    private final AtomicInteger silentTicks = new AtomicInteger();
    private final CompletableFuture<String> ended = new CompletableFuture<>();
    private volatile @Nullable Wire wire;
    private volatile @Nullable LinkCipher cipher;
    private volatile boolean peerServes;

    // Only for the timer.
    private boolean greeted;
    private boolean saidServing;
    private long ticks;

    /** {@code peer} is the other node's name. The link ends when that has been silent for {@code silenceMs}. */
    public RelayLink(String peer, EventExecutor timer, long silenceMs, @Nullable Listeners listeners) {
        this.peer = peer;
        this.timer = timer;
        this.silenceTicks = Math.max(BEATS_PER_SILENCE, silenceMs / TICK_MS);
        this.listeners = listeners;
        onTimer(() -> cipher = new LinkCipher(listeners == null));
    }

    /** At the leader, call it before the first message is {@link #received}. */
    public void start(Wire to) {
        wire = to;
        var unused = ended.thenAccept(to::close);
        onTimer(() -> {
            send(RelayFrame.HELLO.with(0, Objects.requireNonNull(cipher).publicKey()));
            // Ticks are counted rather than time, so that a node that was itself paused does not blame the other.
            repeat(this::tick);
        });
    }

    public String peer() {
        return peer;
    }

    /** Whether the other end takes clients. */
    public boolean isServed() {
        return peerServes && !ended.isDone();
    }

    /** Completes with the cause. */
    public CompletableFuture<String> ended() {
        return ended.copy();
    }

    /** At the follower. The channel has no event loop yet, and is null unless the other end {@link #isServed}. */
    public @Nullable RelayChannel open(String listener, ClientOrigin origin) {
        if (!isServed()) {
            return null;
        }
        ByteArrayOutputStream opening = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(opening)) {
            out.writeUTF(listener);
            origin.write(out);
        } catch (IOException | CertificateException e) {
            throw new IllegalStateException("a verified certificate cannot be encoded", e);
        }
        RelayChannel channel;
        do {
            // The numbers wrap around, past those of the clients that stay.
            channel = new RelayChannel(this, lastNumber.incrementAndGet(), listener, origin);
        } while (!add(channel));
        send(RelayFrame.OPEN.with(channel.number, opening.toByteArray()));
        return channel;
    }

    /** Ends the channels of the listeners that {@code staying} does not take, and the link once the others have ended. */
    public void retire(String cause, Predicate<String> staying, long graceMs) {
        channels.values().stream()
                .filter(channel -> !staying.test(channel.listener))
                .forEach(channel -> channel.lose(cause));
        long dueNs = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(graceMs);
        onTimer(() -> repeat(() -> {
            if (channels.isEmpty() || System.nanoTime() - dueNs >= 0) {
                end(cause);
            }
        }));
    }

    /** {@code cause} says what has happened between the nodes. */
    public void end(String cause) {
        if (ended.complete(cause)) {
            channels.values().forEach(channel -> channel.lose(cause));
        }
    }

    /** One thread at a time calls it, with the other end's messages in their order. */
    public void received(byte[] message) {
        silentTicks.set(0);
        try {
            ByteBuffer in = ByteBuffer.wrap(message);
            RelayFrame kind = RelayFrame.of(in.get());
            if (kind != null && !ended.isDone()) {
                handle(kind, in.getInt(), in);
            }
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            fail(e);
        }
    }

    /** How much one channel may have on its way to this end. */
    int windowBytes() {
        return (int) Math.max(
                MIN_WINDOW_BYTES, Math.min(MAX_WINDOW_BYTES, WINDOWS_BYTES / Math.max(1, channels.size())));
    }

    void forget(RelayChannel channel) {
        channels.remove(channel.number, channel);
    }

    synchronized void send(byte[] frame) {
        Objects.requireNonNull(wire).send(frame);
    }

    synchronized void sendEncrypted(int channel, ByteBuffer data) {
        try {
            send(Objects.requireNonNull(cipher).encrypt(channel, data));
        } catch (GeneralSecurityException e) {
            fail(e);
        }
    }

    private void handle(RelayFrame kind, int number, ByteBuffer payload) throws IOException, GeneralSecurityException {
        switch (kind) {
            case HELLO -> greet(rest(payload));
            case BEAT -> noteBeat(payload.getInt() != 0);
            case OPEN -> accept(number, new DataInputStream(new ByteArrayInputStream(rest(payload))));
            case ENCRYPTED_DATA ->
                handle(RelayFrame.DATA, number, Objects.requireNonNull(cipher).decrypt(payload));
            case DATA, CREDIT, BUFFER, HANG_UP, CLOSE, ABANDON, TURNED_AWAY -> {
                RelayChannel channel = channels.get(number);
                if (channel != null) {
                    channel.received(kind, payload);
                }
            }
        }
    }

    /** The arithmetic stays off the wire's thread. No client comes before both ends have the key. */
    private void greet(byte[] publicKey) {
        onTimer(() -> {
            Objects.requireNonNull(cipher).agreeWith(publicKey);
            greeted = true;
            if (listeners != null) {
                tick();
            }
        });
    }

    /** On the timer too, so that it takes effect after the greeting before it. */
    private void noteBeat(boolean serving) {
        onTimer(() -> peerServes = serving);
    }

    private void accept(int number, DataInputStream in) throws IOException, CertificateException {
        RelayChannel channel = new RelayChannel(this, number, in.readUTF(), ClientOrigin.read(in));
        if (listeners == null || !add(channel)) {
            throw new IOException("it opened a channel that it may not");
        }
        listeners.accept(channel.listener, channel);
    }

    private boolean add(RelayChannel channel) {
        boolean added = channels.putIfAbsent(channel.number, channel) == null;
        if (ended.isDone()) {
            channel.lose(ended.join());
        }
        return added;
    }

    private void repeat(Runnable eachTick) {
        var repeating = timer.scheduleWithFixedDelay(eachTick, TICK_MS, TICK_MS, TimeUnit.MILLISECONDS);
        var unused = ended.thenRun(() -> repeating.cancel(false));
    }

    private void tick() {
        if (silentTicks.incrementAndGet() > silenceTicks) {
            end("node " + peer + " was silent for " + silenceTicks * TICK_MS + " ms");
            return;
        }
        boolean serving = greeted && listeners != null && listeners.areOpen();
        if (serving != saidServing || ++ticks % (silenceTicks / BEATS_PER_SILENCE) == 0) {
            saidServing = serving;
            send(RelayFrame.BEAT.with(0, serving ? 1 : 0));
        }
    }

    private interface Step {
        void run() throws GeneralSecurityException;
    }

    private void onTimer(Step step) {
        try {
            timer.execute(() -> {
                try {
                    step.run();
                } catch (GeneralSecurityException | RuntimeException e) {
                    fail(e);
                }
            });
        } catch (RejectedExecutionException stopped) {
            end("this node is stopping");
        }
    }

    private void fail(Exception cause) {
        LOG.error("Closed the link that relays clients between this node and node {}", peer, cause);
        end("the link to node " + peer + " failed: " + cause);
    }

    private static byte[] rest(ByteBuffer payload) {
        byte[] bytes = new byte[payload.remaining()];
        payload.get(bytes);
        return bytes;
    }
}
