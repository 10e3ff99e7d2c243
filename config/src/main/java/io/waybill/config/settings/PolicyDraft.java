package io.waybill.config.settings;

import static io.waybill.core.policy.DestinationPolicy.DEFAULT;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.Overflow;
import io.waybill.core.policy.Retention;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One destination's policy in the making. It starts as the defaults, and each matching rule writes over it. */
public final class PolicyDraft {

    private Function<Destination, DeadLetterPolicy> deadLetters = source -> DEFAULT.deadLetters();
    private long memoryLimitBytes = DEFAULT.memoryLimitBytes();
    private long diskLimitBytes = DEFAULT.diskLimitBytes();
    private Overflow overflow = DEFAULT.overflow();
    private Ordering ordering = DEFAULT.ordering();
    private boolean rebalance = DEFAULT.rebalance();
    private @Nullable RetryKeys retry;
    private long ackTimeoutMs = DEFAULT.ackTimeoutMs();
    private long stallAfterMs = DEFAULT.stallAfterMs();
    private boolean atMostOnce = DEFAULT.atMostOnce();
    private @Nullable String mediation;
    private List<Destination> forward = DEFAULT.forward();
    private @Nullable Retention retention;
    private boolean prioritized = DEFAULT.prioritized();
    private long removeIdleAfterMs = DEFAULT.removeIdleAfterMs();
    private @Nullable String home;
    private long replayDelayMs = DEFAULT.replayDelayMs();
    private long pendingLimit = DEFAULT.pendingLimit();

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
                deadLetters.apply(destination),
                memoryLimitBytes,
                diskLimitBytes,
                overflow,
                ordering,
                rebalance && !isStrict(),
                retry == null || atMostOnce ? null : retry.finish(ordering),
                ackTimeoutMs,
                atMostOnce,
                destination.isTopic() ? retention : null,
                stallAfterMs,
                prioritized,
                removeIdleAfterMs,
                pendingLimit,
                mediation,
                forward,
                home,
                replayDelayMs);
    }
}
