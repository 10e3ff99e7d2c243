package io.waybill.support.waiting;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** How long tests wait. A slow machine can make a test slower, but neither limit lets it fail one. */
public final class Timeouts {

    /** For something that must happen. Only a failing test waits this long. */
    public static final Duration LIMIT = Duration.ofSeconds(30);

    /** For something that must not happen. */
    public static final Duration QUIET = Duration.ofMillis(300);

    /** A long wait asks less and less often, because its questions take the CPU from what it waits for. */
    private static final int MIN_POLL_MS = 10;

    private static final int MAX_POLL_MS = 100;

    private Timeouts() {}

    public static ConditionFactory await(String what) {
        return Awaitility.await(what)
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval((polls, last) -> Duration.ofMillis(Math.min(MIN_POLL_MS + polls, MAX_POLL_MS)))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }
}
