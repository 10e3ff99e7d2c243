package io.waybill.trace.search;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongObjectHashMap;
import io.waybill.trace.fact.BacklogRef;
import io.waybill.trace.fact.Fact;
import io.waybill.trace.history.HistoryReader;
import io.waybill.trace.history.IndexKeys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers all that the history has about some messages: their own steps, and what befell their places. */
final class EventLoader {

    /** Shared evenly among the messages. One that has more loses its oldest steps. */
    private static final int MAX_STEPS = 20_000;

    private static final int MAX_SHARED_FACTS = 5_000;

    private static final class Dossier {
        final List<Fact> steps = new ArrayList<>();
        boolean shortened;
    }

    private final LongObjectHashMap<@Nullable Dossier> byMessage = new LongObjectHashMap<>();
    private final Set<Long> transactions = new HashSet<>();
    private final Set<Integer> places = new HashSet<>();
    private final List<Fact> shared = new ArrayList<>();
    private final RelatedMessages kin;
    private final int maxStepsEach;
    private final long until;

    /** {@code matches} is oldest first. Records from {@code until} on are left out. */
    EventLoader(List<QueryMatches.Match> matches, HistoryReader lookup, long until) {
        this.maxStepsEach = MAX_STEPS / Math.max(1, matches.size());
        this.until = until;
        this.kin = new RelatedMessages(matches);
        LongArrayList keys = new LongArrayList();
        for (QueryMatches.Match match : matches) {
            Fact.Arrival arrival = match.arrival();
            if (arrival.placed()) {
                byMessage.put(arrival.stamp().sequence(), new Dossier());
                arrival.places().forEach(this::note);
                keys.add(IndexKeys.message(arrival.stamp().sequence()));
            }
            if (arrival.transaction() != 0 && transactions.add(arrival.transaction())) {
                keys.add(IndexKeys.message(arrival.transaction()));
            }
        }
        kin.wantedParents().forEach(parent -> keys.add(IndexKeys.message(parent)));
        if (!keys.isEmpty()) {
            long from = kin.wantedParents().stream()
                    .reduce(matches.get(0).arrival().stamp().sequence(), Math::min);
            keys.add(IndexKeys.RESTARTS);
            lookup.facts(keys.toArray(), from, this::takeIfAboutMessages);
            gatherPlaces(lookup, from);
        }
    }

    /** In order. Some may be about other messages' transactions and places. */
    List<Fact> after(QueryMatches.Match match) {
        long message = match.arrival().stamp().sequence();
        List<Fact> facts = new ArrayList<>(match.resends());
        Dossier dossier = byMessage.get(message);
        if (dossier != null) {
            facts.addAll(dossier.steps);
            shared.stream().filter(fact -> fact.stamp().sequence() > message).forEach(facts::add);
        }
        facts.sort(Comparator.comparingLong(fact -> fact.stamp().sequence()));
        return facts;
    }

    RelatedMessages kin() {
        return kin;
    }

    boolean isShortened(QueryMatches.Match match) {
        Dossier dossier = byMessage.get(match.arrival().stamp().sequence());
        return dossier != null && dossier.shortened;
    }

    /** A replay leads to a further place, so this goes on until there is no new one. */
    private void gatherPlaces(HistoryReader lookup, long from) {
        Set<Integer> done = new HashSet<>();
        while (done.size() < places.size()) {
            Set<Integer> round = new HashSet<>(places);
            round.removeAll(done);
            done.addAll(round);
            lookup.facts(round.stream().mapToLong(IndexKeys::place).toArray(), from, fact -> {
                if (fact instanceof Fact.Deletion deletion
                        && round.contains(deletion.place().id())) {
                    share(fact);
                } else if (fact instanceof Fact.Replay replay
                        && round.contains(replay.from().id())
                        && share(fact)) {
                    note(replay.to());
                }
                return true;
            });
        }
    }

    private boolean takeIfAboutMessages(Fact fact) {
        if (fact instanceof Fact.Step step && step.stamp().sequence() < until) {
            for (long message : step.messages()) {
                Dossier dossier = byMessage.get(message);
                if (dossier != null) {
                    take(dossier, step.about(new long[] {message}));
                }
            }
        } else if (fact instanceof Fact.Arrival arrival && arrival.stamp().sequence() < until) {
            kin.consider(arrival);
        } else if (fact instanceof Fact.Restart
                || (fact instanceof Fact.Preparation prepared && transactions.contains(prepared.transaction()))
                || (fact instanceof Fact.TransactionEnd end && transactions.contains(end.transaction()))) {
            share(fact);
        }
        return true;
    }

    private void take(Dossier dossier, Fact.Step step) {
        if (dossier.steps.size() == maxStepsEach) {
            dossier.shortened = true;
            return;
        }
        dossier.steps.add(step);
        BacklogRef to = step.outcome().to();
        if (to != null) {
            note(to);
        }
    }

    private boolean share(Fact fact) {
        return fact.stamp().sequence() < until && shared.size() < MAX_SHARED_FACTS && shared.add(fact);
    }

    private void note(BacklogRef place) {
        places.add(place.id());
    }
}
