package io.waybill.core.engine.runtime;

import io.waybill.core.engine.api.SessionListener;
import io.waybill.core.engine.api.TaskOwner;
import java.util.ArrayDeque;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One client's effects. They leave in order, so a message that skips the disk never overtakes one that does not. */
public final class Outbox {

    /** A client that reads keeps below this. */
    private static final long MIN_UNREAD_NEWS_BYTES = 8 << 10;

    private final Gate gate;
    private final SessionListener listener;
    private final Runnable windowOpened;
    private final Runnable carryOutReady = this::carryOutReady;
    private final ArrayDeque<Effect> effects = new ArrayDeque<>();
    private TaskOwner owner = TaskOwner.NONE;
    private boolean watched;
    private boolean discarded;
    private long outboundBytes;
    private long unreleasedBytes;

    /** At most this much of {@link #outboundBytes} is news. */
    private long unreadNewsBytes;

    private @Nullable Runnable whenNewsIsRead;
    private boolean windowWanted;

    /** Set once the connection is to be closed, behind the effects that wait. */
    private @Nullable String disconnectReason;

    public Outbox(Gate gate, SessionListener listener, Runnable windowOpened) {
        this.gate = gate;
        this.listener = listener;
        this.windowOpened = windowOpened;
    }

    public void ownedBy(TaskOwner newOwner) {
        owner = newOwner;
    }

    /** Calls the client's own code, without waiting for the log. */
    public void callNow(Runnable callback) {
        try {
            callback.run();
        } catch (RuntimeException e) {
            owner.contain(e);
            discard();
        }
    }

    public void reading(boolean on) {
        callNow(() -> listener.reading(on));
    }

    public void shrinkReceiveBuffer(IntConsumer formerBytes) {
        callNow(() -> formerBytes.accept(listener.shrinkReceiveBuffer()));
    }

    public void restoreReceiveBuffer() {
        callNow(listener::restoreReceiveBuffer);
    }

    public void add(Effect effect) {
        if (discarded || disconnectReason != null) {
            return;
        }
        effects.addLast(effect);
        gate.journal.await(effect.after());
        if (!watched) {
            watched = true;
            gate.watch(this);
        }
    }

    /**
     * For news that cannot wait for the window. Returns false if too much of that is unread, here and in all, and then
     * nothing more may be told: the client would miss this.
     */
    public boolean tellUnasked(int bytes, Runnable telling) {
        if (discarded || disconnectReason != null) {
            return true;
        }
        if (unreadNewsBytes > MIN_UNREAD_NEWS_BYTES && !gate.hasRoomForNews()) {
            return false;
        }
        countNews(bytes);
        reserveWindow(bytes);
        add(new Effect.Tell(0, bytes, telling));
        return true;
    }

    /** Whether news that can wait had better, which leaves room for news that cannot. */
    public boolean isBehindOnNews() {
        return unreadNewsBytes > 0 && gate.isHalfFullOfNews();
    }

    /** In place of any earlier action. It must not call the engine. */
    public void whenNewsIsRead(Runnable action) {
        whenNewsIsRead = action;
    }

    private void countNews(long bytes) {
        unreadNewsBytes += bytes;
        gate.unreadNewsBytes += bytes;
        Runnable action = whenNewsIsRead;
        if (unreadNewsBytes == 0 && action != null) {
            whenNewsIsRead = null;
            action.run();
        }
    }

    /** Closes the connection once the effects that wait are carried out. Later ones are dropped. */
    public void disconnect(String reason) {
        add(new Effect.Tell(0, 0, () -> {}));
        disconnectReason = disconnectReason == null && !discarded ? reason : disconnectReason;
    }

    public boolean hasWindow() {
        boolean open = outboundBytes < gate.windowBytes();
        windowWanted |= !open;
        return open && gate.admitsMoreFrom(this);
    }

    void admitted() {
        windowOpened.run();
    }

    public void reserveWindow(long bytes) {
        if (!discarded) {
            countOutbound(bytes);
            countUnreleased(bytes);
        }
    }

    private void countUnreleased(long bytes) {
        unreleasedBytes += bytes;
        gate.countUnreleased(bytes);
    }

    private void countOutbound(long bytes) {
        outboundBytes += bytes;
        gate.outbound.count(bytes);
        if (unreadNewsBytes > outboundBytes) {
            countNews(outboundBytes - unreadNewsBytes);
        }
    }

    public void freeWindow(long bytes) {
        if (discarded) {
            return;
        }
        countOutbound(-bytes);
        if (windowWanted) {
            windowWanted = false;
            windowOpened.run();
        }
    }

    /** Others wait for the {@link OutboundBudget}. */
    public void hurry() {
        if (outboundBytes > unreleasedBytes) {
            callNow(listener::hurry);
        }
    }

    /** Nobody is listening any more. */
    public void discard() {
        countOutbound(-outboundBytes);
        countUnreleased(-unreleasedBytes);
        effects.clear();
        discarded = true;
    }

    boolean hasReady() {
        Effect first = effects.peekFirst();
        return first != null && (first.isCancelled() || (first.isLoaded() && gate.journal.isCommitted(first.after())));
    }

    /** Carries out the effects that are ready, and says whether any remain. */
    boolean release() {
        if (hasReady()) {
            callNow(carryOutReady);
        }
        watched = !effects.isEmpty();
        return watched;
    }

    private void carryOutReady() {
        long messageBytes = 0;
        do {
            messageBytes += carryOut(effects.removeFirst());
        } while (hasReady());
        String closing = effects.isEmpty() && !discarded ? disconnectReason : null;
        listener.flush(messageBytes);
        if (closing != null) {
            discard();
            listener.disconnect(closing);
        }
    }

    /** Returns the bytes that it has handed to the socket. */
    private long carryOut(Effect effect) {
        gate.work.servedClient();
        int bytes = effect.bytes();
        countUnreleased(-bytes);
        if (effect.isCancelled()) {
            freeWindow(bytes);
            return 0;
        }
        effect.carryOut();
        return bytes;
    }
}
