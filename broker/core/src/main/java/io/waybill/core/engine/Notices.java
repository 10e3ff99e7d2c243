package io.waybill.core.engine;

import io.waybill.core.port.Clock;
import java.util.function.Consumer;

/** What an operator should hear of, at a rate that a log can bear. */
final class Notices {

    private static final int MAX_LINES_PER_SECOND = 20;
    private static final long SECOND_MS = 1000;

    private final Consumer<String> warnings;
    private final Clock clock;
    private long secondStartMs = Long.MIN_VALUE;
    private int linesThisSecond;

    Notices(Consumer<String> warnings, Clock clock) {
        this.warnings = warnings;
        this.clock = clock;
    }

    void warn(String line) {
        if (clock.elapsedMs() >= secondStartMs + SECOND_MS) {
            secondStartMs = clock.elapsedMs();
            linesThisSecond = 0;
        }
        if (++linesThisSecond <= MAX_LINES_PER_SECOND) {
            warnings.accept(line);
        } else if (linesThisSecond == MAX_LINES_PER_SECOND + 1) {
            warnings.accept("Further warnings in this second are left out");
        }
    }
}
