package io.waybill.bridge.link;

import io.waybill.core.port.Clock;
import io.waybill.core.text.OneLine;
import org.jspecify.annotations.Nullable;

/** A bridge's counters and last error. They outlive its links. */
public final class BridgeCounters {
    private static final int MAX_ERROR_CHARS = 500;

    public long sent;
    public long received;
    public long duplicates;

    private final Clock clock;
    private @Nullable String lastError;
    private long lastErrorAtMs;

    public BridgeCounters(Clock clock) {
        this.clock = clock;
    }

    /** Returns whether it differs from the one before. The text may be a peer's, so it is made fit for a log. */
    public boolean failed(String error) {
        String line = OneLine.of(error.substring(0, Math.min(error.length(), MAX_ERROR_CHARS)));
        boolean news = !line.equals(lastError);
        lastError = line;
        lastErrorAtMs = clock.wallMs();
        return news;
    }

    public @Nullable String lastError() {
        return lastError;
    }

    public long lastErrorAtMs() {
        return lastErrorAtMs;
    }
}
