package io.waybill.bridge.link;

import io.waybill.core.port.Clock;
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
        String line = printable(error.substring(0, Math.min(error.length(), MAX_ERROR_CHARS)));
        boolean news = !line.equals(lastError);
        lastError = line;
        lastErrorAtMs = clock.wallMs();
        return news;
    }

    /** For text that a peer may have chosen. */
    public static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }

    public @Nullable String lastError() {
        return lastError;
    }

    public long lastErrorAtMs() {
        return lastErrorAtMs;
    }
}
