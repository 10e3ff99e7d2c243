package io.waybill.http.call;

import io.waybill.core.engine.Engine;
import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.SessionListener;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A session with the engine that has no socket: that of an HTTP request, or of a flow. Only the engine's thread may
 * call it, unless a method says otherwise.
 */
public class LocalSession implements SessionListener {

    private final ClientInfo info;
    private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Exception endedBy;
    private @Nullable Session session;
    private long unwrittenBytes;

    public LocalSession(ClientInfo info) {
        this.info = info;
    }

    public static Reply replyTo(CompletableFuture<Void> outcome) {
        return refusal -> {
            if (refusal == null) {
                outcome.complete(null);
            } else {
                outcome.completeExceptionally(refusal);
            }
        };
    }

    public final Session connect(Engine engine) throws Refusal {
        Session connected = engine.connect(info, this);
        session = connected;
        return connected;
    }

    /** Null until it has connected. */
    public final @Nullable Session connected() {
        return session;
    }

    /** Fails this outcome if the session ends first, since no answer comes after that. Any thread may call it. */
    @SuppressWarnings({"CollectionUndefinedEquality", "FutureReturnValueIgnored"}) // A future equals only itself.
    public final void watch(CompletableFuture<?> outcome) {
        unanswered.add(outcome);
        outcome.whenComplete((result, failure) -> unanswered.remove(outcome));
        Exception why = endedBy;
        if (why != null) {
            outcome.completeExceptionally(why);
        }
    }

    /** Fails all that waits for an answer, now or later. Any thread may call it. */
    public final void fail(Exception why) {
        endedBy = why;
        unanswered.forEach(outcome -> outcome.completeExceptionally(why));
    }

    /** Any thread may ask. */
    public final boolean hasEnded() {
        return endedBy != null;
    }

    /** What was delivered has been passed on, so it no longer counts against the broker's outbound memory. */
    public final void written() {
        long bytes = unwrittenBytes;
        if (session != null && bytes > 0) {
            unwrittenBytes = 0;
            session.flushed(bytes);
        }
    }

    /** Takes back what still waits for room. What was let in gets its own answer before {@code then} runs. */
    public final void withdraw(Runnable then) {
        if (session != null) {
            session.close();
            session.answer(refusal -> then.run());
        }
    }

    public final void leave() {
        if (session != null) {
            session.close();
            session.disconnected();
        }
    }

    /** Leaves without closing, which the engine takes for a crash unless it was closed before. */
    public final void drop() {
        if (session != null) {
            session.disconnected();
        }
    }

    @Override
    public void flush(long messageBytes) {
        unwrittenBytes += messageBytes;
    }

    @Override
    public void reading(boolean on) {
        // A request is read whole before the engine hears of it, and its sender then waits for the answer.
    }

    @Override
    public void disconnect(String reason) {
        fail(new Problem(503, "The request was ended because " + reason + "."));
    }
}
