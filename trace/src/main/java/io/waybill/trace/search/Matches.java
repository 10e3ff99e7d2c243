package io.waybill.trace.search;

import io.waybill.core.record.Reason;
import io.waybill.trace.fact.Fact;
import io.waybill.trace.history.Lookup;
import java.util.ArrayList;
import java.util.List;

/** The newest messages that a query asks for, each with the resends that the broker recognised as its duplicates. */
final class Matches {

    /** A topic message is one answer for each subscription, so fewer of those may fit than were asked for. */
    private static final int MAX_PLACES = 5_000;

    private static final int MAX_RESENDS = 2_000;

    /** {@code resends} is newest first. */
    record Match(Fact.Arrival arrival, List<Fact.Arrival> resends) {}

    private final Query query;
    private final int limit;
    private final List<Match> newestFirst = new ArrayList<>();
    private final List<Fact.Arrival> unclaimedResends = new ArrayList<>();
    private int resends;
    private int places;
    private boolean more;

    Matches(Query query, int limit, Lookup lookup) {
        this.query = query;
        this.limit = limit;
        query.candidates(lookup, this::consider);
        // With nothing older left, these repeat a message that the trace does not have, or that does not match.
        for (int i = 0; i < unclaimedResends.size() && !more; i++) {
            take(unclaimedResends.get(i), List.of());
        }
    }

    List<Match> oldestFirst() {
        List<Match> sorted = new ArrayList<>(newestFirst);
        sorted.sort((one, other) -> Long.compare(
                one.arrival().stamp().sequence(), other.arrival().stamp().sequence()));
        return sorted;
    }

    boolean hasMore() {
        return more;
    }

    private boolean consider(Fact fact) {
        if (fact instanceof Fact.Arrival arrival && query.matches(arrival)) {
            if (arrival.stamp().reason() != Reason.DUPLICATE) {
                take(arrival, arrival.placed() ? claimResends(arrival) : List.of());
            } else if (resends++ < MAX_RESENDS) {
                unclaimedResends.add(arrival);
            }
        }
        return !more;
    }

    private List<Fact.Arrival> claimResends(Fact.Arrival original) {
        List<Fact.Arrival> claimed = new ArrayList<>();
        unclaimedResends.removeIf(
                resend -> resend.headers().id().sameMessage(original.headers().id()) && claimed.add(resend));
        // Each of them is an event for each subscription.
        return claimed.subList(
                0,
                Math.min(
                        claimed.size(),
                        1 + MAX_RESENDS / Math.max(1, original.places().size())));
    }

    private void take(Fact.Arrival arrival, List<Fact.Arrival> itsResends) {
        more = newestFirst.size() == limit || places >= MAX_PLACES;
        if (!more) {
            newestFirst.add(new Match(arrival, itsResends));
            places += arrival.places().size();
        }
    }
}
