package io.waybill.core.engine.runtime;

import io.waybill.core.port.Clock;
import java.util.function.Consumer;

/** What an operator should hear of, at a rate that a log can bear. */
public final class Warnings {

    private static final int MAX_LINES_PER_SECOND = 20;
    private static final long SECOND_MS = 1000;

    private final Consumer<String> log;
    private final Clock clock;
    private long secondStartMs = Long.MIN_VALUE;
    private int linesThisSecond;

    Warnings(Consumer<String> log, Clock clock) {
        this.log = log;
        this.clock = clock;
    }

    public void warn(String line) {
        if (clock.elapsedMs() >= secondStartMs + SECOND_MS) {
            secondStartMs = clock.elapsedMs();
            linesThisSecond = 0;
        }
        if (++linesThisSecond <= MAX_LINES_PER_SECOND) {
            log.accept(line);
        } else if (linesThisSecond == MAX_LINES_PER_SECOND + 1) {
            log.accept("Further warnings in this second are left out");
        }
    }
}
