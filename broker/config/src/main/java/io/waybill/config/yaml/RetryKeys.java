package io.waybill.config.yaml;

import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.RetryPolicy;
import io.waybill.core.policy.RetryPolicy.Exhausted;
import java.time.Duration;
import java.util.Optional;

/** What an entry says about retrying. An empty value is left to broader entries, and at last to the defaults. */
record RetryKeys(
        Optional<Integer> attempts,
        Optional<Long> delayMs,
        Optional<Double> multiplier,
        Optional<Long> maxDelayMs,
        Optional<Exhausted> then) {

    private static final int DEFAULT_ATTEMPTS = 3;
    private static final long DEFAULT_DELAY_MS = 1000;
    private static final long DEFAULT_MAX_DELAY_MS = Duration.ofDays(1).toMillis();

    RetryKeys over(RetryKeys broader) {
        return new RetryKeys(
                attempts.or(broader::attempts),
                delayMs.or(broader::delayMs),
                multiplier.or(broader::multiplier),
                maxDelayMs.or(broader::maxDelayMs),
                then.or(broader::then));
    }

    RetryPolicy finish(Ordering ordering) {
        long firstDelayMs = delayMs.orElse(DEFAULT_DELAY_MS);
        return new RetryPolicy(
                attempts.orElse(DEFAULT_ATTEMPTS),
                firstDelayMs,
                multiplier.orElse(1.0),
                maxDelayMs.orElse(Math.max(firstDelayMs, DEFAULT_MAX_DELAY_MS)),
                then.orElse(ordering == Ordering.STRICT ? Exhausted.PARK : Exhausted.DEAD_LETTER));
    }
}
