package io.waybill.core.engine;

import io.waybill.core.port.Clock;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What an operator should hear of, at a rate that a log can bear. */
final class Notices {

    private static final long BLOCKED_INTERVAL_MS = 30_000;

    private static final int MAX_LINES_PER_SECOND = 20;

    private final Consumer<String> warnings;
    private final Clock clock;
    private long quietUntilMs = Long.MIN_VALUE;
    private long secondStartMs = Long.MIN_VALUE;
    private int linesThisSecond;

    Notices(Consumer<String> warnings, Clock clock) {
        this.warnings = warnings;
        this.clock = clock;
    }

    void blocked(Supplier<String> why) {
        if (clock.elapsedMs() >= quietUntilMs) {
            quietUntilMs = clock.elapsedMs() + BLOCKED_INTERVAL_MS;
            warnings.accept("Producers are waiting because " + why.get());
        }
    }

    void warn(String line) {
        if (clock.elapsedMs() >= secondStartMs + 1000) {
            secondStartMs = clock.elapsedMs();
            linesThisSecond = 0;
        }
        if (++linesThisSecond <= MAX_LINES_PER_SECOND) {
            warnings.accept(line);
        }
    }
}
