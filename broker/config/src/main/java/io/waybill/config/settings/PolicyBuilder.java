package io.waybill.config.settings;

import static io.waybill.core.policy.DestinationPolicy.DEFAULT;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.Overflow;
import io.waybill.core.policy.Retention;
import io.waybill.core.policy.RoutePolicy;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One destination's policy in the making. It starts as the defaults, and each matching rule writes over it. */
public final class PolicyBuilder {

    private Function<Destination, DeadLetterPolicy> deadLetters =
            source -> DEFAULT.failures().deadLetters();
    private long memoryLimitBytes = DEFAULT.limits().memoryBytes();
    private long diskLimitBytes = DEFAULT.limits().diskBytes();
    private Overflow overflow = DEFAULT.limits().overflow();
    private Ordering ordering = DEFAULT.dispatch().ordering();
    private boolean rebalance = DEFAULT.dispatch().rebalance();
    private @Nullable RetryKeys retry;
    private long ackTimeoutMs = DEFAULT.failures().ackTimeoutMs();
    private long stallAfterMs = DEFAULT.stallAfterMs();
    private boolean atMostOnce = DEFAULT.failures().atMostOnce();
    private @Nullable String mediation;
    private List<Destination> forward = DEFAULT.route().forward();
    private @Nullable Retention retention;
    private boolean prioritized = DEFAULT.dispatch().prioritized();
    private long removeIdleAfterMs = DEFAULT.removeIdleAfterMs();
    private @Nullable String home;
    private long replayDelayMs = DEFAULT.route().replayDelayMs();
    private long pendingLimit = DEFAULT.limits().pendingMessages();

    /** Takes a function, since the queue may be named after the destination that the message came from. */
    public void deadLetters(Function<Destination, DeadLetterPolicy> deadLetters) {
        this.deadLetters = deadLetters;
    }

    public void memoryLimitBytes(long memoryLimitBytes) {
        this.memoryLimitBytes = memoryLimitBytes;
    }

    public void diskLimitBytes(long diskLimitBytes) {
        this.diskLimitBytes = diskLimitBytes;
    }

    public void overflow(Overflow overflow) {
        this.overflow = overflow;
    }

    public void ordering(Ordering ordering) {
        this.ordering = ordering;
    }

    public void rebalance(boolean rebalance) {
        this.rebalance = rebalance;
    }

    /** Null switches retrying off. */
    public void retry(@Nullable RetryKeys keys) {
        retry = keys == null || retry == null ? keys : keys.over(retry);
    }

    public void ackTimeoutMs(long ackTimeoutMs) {
        this.ackTimeoutMs = ackTimeoutMs;
    }

    public void stallAfterMs(long stallAfterMs) {
        this.stallAfterMs = stallAfterMs;
    }

    public void atMostOnce(boolean atMostOnce) {
        this.atMostOnce = atMostOnce;
    }

    /** Null keeps no history. */
    public void retention(@Nullable Retention retention) {
        this.retention = retention;
    }

    public void mediation(@Nullable String mediation) {
        this.mediation = mediation;
    }

    public void forward(List<Destination> forward) {
        this.forward = List.copyOf(forward);
    }

    public void prioritized(boolean prioritized) {
        this.prioritized = prioritized;
    }

    public void removeIdleAfterMs(long removeIdleAfterMs) {
        this.removeIdleAfterMs = removeIdleAfterMs;
    }

    public void pendingLimit(long pendingLimit) {
        this.pendingLimit = pendingLimit;
    }

    /** Null keeps the queue on this broker. */
    public void home(@Nullable String home) {
        this.home = home;
    }

    public void replayDelayMs(long replayDelayMs) {
        this.replayDelayMs = replayDelayMs;
    }

    boolean isStrict() {
        return ordering == Ordering.STRICT;
    }

    /** Where rules contradict each other the promise wins: strict order over rebalancing, at-most-once over retry. */
    DestinationPolicy finish(Destination destination) {
        return new DestinationPolicy(
                new LimitPolicy(memoryLimitBytes, diskLimitBytes, overflow, pendingLimit),
                new DispatchPolicy(ordering, rebalance && !isStrict(), prioritized),
                new FailurePolicy(
                        retry == null || atMostOnce ? null : retry.finish(ordering),
                        ackTimeoutMs,
                        atMostOnce,
                        deadLetters.apply(destination)),
                new RoutePolicy(mediation, forward, home, replayDelayMs),
                destination.isTopic() ? retention : null,
                stallAfterMs,
                removeIdleAfterMs);
    }
}
