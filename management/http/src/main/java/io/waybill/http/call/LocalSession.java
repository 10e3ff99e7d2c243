package io.waybill.http.call;

import io.waybill.core.engine.Engine;
import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.SessionListener;
import io.waybill.core.engine.api.TaskOwner;
import io.waybill.core.text.OneLine;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session with the engine that has no socket: that of an HTTP request, or of a flow. Only the engine's thread may
 * call it, unless a method says otherwise. It owns its work there, and after an exception it ends as if it had crashed.
 */
public class LocalSession implements SessionListener, TaskOwner {

    private static final Logger LOG = LoggerFactory.getLogger(LocalSession.class);

    private final ClientInfo info;
    private final Executor engineThread;
    private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Exception endedBy;
    private @Nullable Session session;
    private long unwrittenBytes;
    private boolean failed;

    public LocalSession(ClientInfo info, Executor engineThread) {
        this.info = info;
        this.engineThread = engineThread;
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
        connected.ownedBy(this);
        session = connected;
        return connected;
    }

    /** Runs it on the engine's thread, unless an earlier task has thrown. Any thread may call it. */
    public final void execute(Runnable task) {
        engineThread.execute(() -> {
            if (!failed) {
                run(task);
            }
        });
    }

    @Override
    public final void failed(RuntimeException cause) {
        if (!failed) {
            failed = true;
            LOG.error("Ended the session {} after an internal error", OneLine.of(info.clientId()), cause);
            engineThread.execute(this::drop);
            reportInternalError();
        }
    }

    protected void reportInternalError() {
        fail(Problem.internal());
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
