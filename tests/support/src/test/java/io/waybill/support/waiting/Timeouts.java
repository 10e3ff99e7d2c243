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

    private Timeouts() {}

    public static ConditionFactory await(String what) {
        return Awaitility.await(what)
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }
}
