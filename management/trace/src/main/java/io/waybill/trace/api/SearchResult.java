package io.waybill.trace.api;

import java.time.Instant;
import java.util.List;

/**
 * The answer to a search.
 *
 * @param searchedSince how far back it looked: a message that is not listed was not seen since then, outside the gaps
 * @param more whether there are, or may be, older matches than those listed
 */
public record SearchResult(
        Instant searchedSince, List<Gap> gaps, boolean more, List<FoundMessage> messages, List<Unasked> unasked) {

    public SearchResult(Instant searchedSince, List<Gap> gaps, boolean more, List<FoundMessage> messages) {
        this(searchedSince, gaps, more, messages, List.of());
    }

    /** Another broker of the network that was not searched, and why not. */
    public record Unasked(String broker, String why) {}

    /** A time for which the trace lacks events, and why. */
    public record Gap(Instant from, Instant to, String cause) {

        /** How the cause ends if the same search, made again, will have got further. */
        public static final String ASK_AGAIN = "are still being searched, so ask again";

        public static Gap between(long fromMs, long toMs, String cause) {
            return new Gap(Instant.ofEpochMilli(fromMs), Instant.ofEpochMilli(toMs), cause);
        }
    }
}
