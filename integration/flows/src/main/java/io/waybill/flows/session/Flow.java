package io.waybill.flows.session;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.feature.mediation.Mediations;
import io.waybill.core.text.OneLine;
import io.waybill.http.flow.FlowStatus;
import io.waybill.security.Identity;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One flow or mediation, as it lasts through stops and reloads: who it acts as, and what it has done. */
public final class Flow {
    private static final Logger LOG = LoggerFactory.getLogger(Flow.class);

    /** A flow that fails on every message would otherwise fill the log. */
    private static final long MIN_MS_BETWEEN_WARNINGS = 1_000;

    private record LastError(String text, Instant at) {}

    private final String id;
    private final FlowHost host;
    private final AtomicLong connections = new AtomicLong();
    private final AtomicLong completed = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();
    private final AtomicInteger inFlight = new AtomicInteger();
    private final ReadWriteLock gate = new ReentrantReadWriteLock();
    private final Lock folderLock = new ReentrantLock();
    private final SubscriptionKeeper subscriptionKeeper = new SubscriptionKeeper();

    private volatile @Nullable Identity identity;
    private volatile @Nullable LastError lastError;
    private long warnedAtMs;

    public Flow(String id, FlowHost host) {
        this.id = id;
        this.host = host;
    }

    public String id() {
        return id;
    }

    /** Null where security is on and the configuration names no user. */
    public void actAs(@Nullable Identity newIdentity) {
        identity = newIdentity;
    }

    public Identity identityOr(Identity fallback) {
        return Objects.requireNonNullElse(identity, fallback);
    }

    public Identity identity() throws Refusal {
        Identity known = identity;
        if (known == null) {
            throw new Refusal(
                    Refusal.Kind.DENIED,
                    "Security is on, so flow " + id
                            + " needs a user; name one in waybill.yaml, as in flows: [{path: flows/, user: NAME}]");
        }
        return known;
    }

    /** A connection that may exist beside others of this flow. */
    public FlowSession connect(Identity as, String address) {
        return connect(as, address, clientId() + "#" + connections.incrementAndGet());
    }

    public FlowSession connect(Identity as) {
        return connect(as, FlowSession.IN_PROCESS);
    }

    /** The one connection that owns this flow's durable subscription. */
    public FlowSession connectAsOwner(Identity as) {
        return connect(as, FlowSession.IN_PROCESS, clientId());
    }

    private FlowSession connect(Identity as, String address, String name) {
        return FlowSession.open(host, new ClientInfo(name, name, as.user(), address, as.rights()));
    }

    private String clientId() {
        return "flow:" + id;
    }

    /** Requests hold the read lock. A stop or a reload takes the write lock, so that they wait rather than fail. */
    public ReadWriteLock gate() {
        return gate;
    }

    /** Held while a file is worked on, which can outlast the consumer that began it. */
    public Lock folderLock() {
        return folderLock;
    }

    public SubscriptionKeeper subscriptionKeeper() {
        return subscriptionKeeper;
    }

    /** How long a stop waits for what it is doing. */
    public long stopGraceMs() {
        return host.stopGraceMs();
    }

    /** Only the engine's thread may use it. */
    public Mediations mediations() {
        return host.engine().mediations();
    }

    public void began() {
        inFlight.incrementAndGet();
    }

    /** {@code error} is null if it went well. */
    public void ended(@Nullable String error) {
        if (error != null) {
            report(error);
        }
        (error == null ? completed : failed).incrementAndGet();
        inFlight.decrementAndGet();
    }

    public synchronized void report(String error) {
        Instant now = Instant.now();
        lastError = new LastError(error, now);
        if (Math.abs(now.toEpochMilli() - warnedAtMs) >= MIN_MS_BETWEEN_WARNINGS) {
            warnedAtMs = now.toEpochMilli();
            LOG.warn("{}: {}", id, OneLine.of(error));
        }
    }

    /** For an error that has been logged already. */
    public void note(String error) {
        lastError = new LastError(error, Instant.now());
    }

    /** Takes back an error that no longer holds, unless there has been another since. */
    public void forget(String error) {
        LastError last = lastError;
        if (last != null && last.text().equals(error)) {
            lastError = null;
        }
    }

    public FlowStatus status(
            FlowStatus.Kind kind, FlowStatus.State state, @Nullable String from, @Nullable String file) {
        LastError last = lastError;
        return new FlowStatus(
                id,
                kind,
                state,
                from,
                file,
                completed.get(),
                failed.get(),
                inFlight.get(),
                last == null ? null : last.text(),
                last == null ? null : last.at());
    }
}
