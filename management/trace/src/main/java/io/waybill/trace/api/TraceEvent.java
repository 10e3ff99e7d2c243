package io.waybill.trace.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happened to a message.
 *
 * @param event a fixed word that scripts rely on, such as {@code delivered}; docs/guides/trace.md lists them all
 * @param by a client, a consumer, an operator, or {@code broker}
 * @param host the address that {@code by} connected from
 * @param destination where it happened; null only in a feed, for a gap or a restart
 * @param messageId null only in a feed: for what concerns many messages, or one that is older than the trace
 * @param attempt which delivery it belongs to, from 1; null if none, or if a feed does not know
 * @param detail a few plain words more
 * @param relatedId the message that a flow made it from or, if the event is {@code derived}, made from it
 * @param peer the broker that it was {@code forwarded} to or {@code received} from
 */
public record TraceEvent(
        Instant time,
        String broker,
        String event,
        String by,
        @Nullable String host,
        @Nullable String destination,
        @Nullable String messageId,
        @Nullable Integer attempt,
        @Nullable String reason,
        @Nullable String detail,
        @Nullable String relatedId,
        @Nullable String peer) {

    public static final String FORWARDED = "forwarded";

    /** Stands for events that are left out. */
    public static TraceEvent gap(
            Instant time, String broker, @Nullable String destination, @Nullable String messageId, String why) {
        return new TraceEvent(time, broker, "gap", "broker", null, destination, messageId, null, null, why, null, null);
    }

    public TraceEvent relatedTo(String id) {
        return new TraceEvent(time, broker, event, by, host, destination, messageId, attempt, reason, detail, id, peer);
    }

    public TraceEvent withPeer(@Nullable String other) {
        return new TraceEvent(
                time, broker, event, by, host, destination, messageId, attempt, reason, detail, relatedId, other);
    }

    public TraceEvent withDetail(String words) {
        return new TraceEvent(
                time, broker, event, by, host, destination, messageId, attempt, reason, words, relatedId, peer);
    }
}
