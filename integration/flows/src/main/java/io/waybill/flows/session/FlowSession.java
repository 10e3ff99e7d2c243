package io.waybill.flows.session;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.SessionListener;
import io.waybill.core.engine.feature.mediation.Mediations;
import io.waybill.core.engine.feature.xa.XaBranches;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A flow's connection to the engine. Steps run on the engine's thread, in the order in which they were given. */
public final class FlowSession implements AutoCloseable {
    static final String IN_PROCESS = "in-process";

    /** An exception other than a refusal stops the broker, so all else is checked before. */
    @FunctionalInterface
    public interface Step {
        void run(Session client) throws Refusal;
    }

    /** A step that is answered, in this turn or a later one. */
    @FunctionalInterface
    public interface Request {
        void run(Session client, Reply reply) throws Refusal;
    }

    private final FlowHost host;
    private final Set<CompletableFuture<Void>> unanswered = ConcurrentHashMap.newKeySet();
    private volatile CompletableFuture<Void> writable = CompletableFuture.completedFuture(null);
    private volatile @Nullable String endedBecause;

    /** Only the engine's thread touches it. */
    private @Nullable Session client;

    private FlowSession(FlowHost host) {
        this.host = host;
    }

    static FlowSession open(FlowHost host, ClientInfo info) {
        FlowSession session = new FlowSession(host);
        host.opened(session);
        host.engineThread().execute(() -> session.connect(info));
        return session;
    }

    /** Only a step may use it, as may what {@link #mediations} gives. */
    public XaBranches xa() {
        return host.engine().xa();
    }

    public Mediations mediations() {
        return host.engine().mediations();
    }

    private void connect(ClientInfo info) {
        try {
            client = host.engine().connect(info, new Link());
        } catch (Refusal refusal) {
            ended(String.valueOf(refusal.getMessage()));
        }
    }

    /** The future fails with the refusal, or when the session ends first. */
    public CompletableFuture<Void> request(Request request) {
        CompletableFuture<Void> outcome = expect();
        host.engineThread().execute(() -> {
            try {
                if (client != null && !outcome.isDone()) {
                    request.run(client, refusal -> settle(outcome, refusal));
                }
            } catch (Refusal refusal) {
                settle(outcome, refusal);
            }
        });
        return outcome;
    }

    /** Returns once what the step changed is safe. */
    public void run(Step step) throws Refusal {
        await(request((connected, reply) -> {
            step.run(connected);
            connected.answer(reply);
        }));
    }

    /** Waits while the log is behind, as a socket that is not being read would. */
    void awaitWritable() throws Refusal {
        await(writable);
    }

    public boolean hasEnded() {
        return endedBecause != null;
    }

    /** Rolls back what is open. A commit that was already decided still gets its own answer, which comes first. */
    public void end(Step lastStep, String why) {
        request((connected, reply) -> {
                    lastStep.run(connected);
                    connected.close();
                    connected.answer(refusal -> {
                        ended(why);
                        host.engineThread().execute(connected::disconnected);
                    });
                })
                .exceptionally(alreadyEnded -> null);
    }

    @Override
    public void close() {
        end(connected -> {}, "The flow was stopped");
    }

    /** An interrupt does not end the wait, since the caller must learn whether its commit happened. */
    public static void await(CompletableFuture<Void> outcome) throws Refusal {
        try {
            outcome.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Refusal refusal) {
                throw refusal;
            }
            throw e;
        }
    }

    private CompletableFuture<Void> expect() {
        CompletableFuture<Void> outcome = new CompletableFuture<>();
        unanswered.add(outcome);
        String why = endedBecause;
        if (why != null) {
            settle(outcome, refusal(why));
        }
        return outcome;
    }

    @SuppressWarnings("CollectionUndefinedEquality") // Each future is equal only to itself, as it should be.
    private void settle(CompletableFuture<Void> outcome, @Nullable Refusal refusal) {
        unanswered.remove(outcome);
        if (refusal == null) {
            outcome.complete(null);
        } else {
            outcome.completeExceptionally(refusal);
        }
    }

    /** Fails all that waits for an answer, now or later. Any thread may call it. */
    void ended(String why) {
        endedBecause = why;
        host.ended(this);
        unanswered.forEach(outcome -> settle(outcome, refusal(why)));
    }

    private static Refusal refusal(String why) {
        return new Refusal(Refusal.Kind.NO_ROOM, why);
    }

    private final class Link implements SessionListener {
        @Override
        public void flush(long messageBytes) {
            Session connected = client;
            if (messageBytes > 0 && connected != null) {
                host.engineThread().execute(() -> connected.flushed(messageBytes));
            }
        }

        @Override
        public void reading(boolean on) {
            settle(writable, null);
            if (!on) {
                writable = expect();
            }
        }

        @Override
        public void disconnect(String reason) {
            ended("The flow was disconnected because " + reason);
            Session connected = client;
            if (connected != null) {
                host.engineThread().execute(connected::disconnected);
            }
        }
    }
}
