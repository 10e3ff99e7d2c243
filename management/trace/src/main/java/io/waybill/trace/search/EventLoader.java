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

/** Gathers all that the history has about some messages: their own steps, and what happened to their backlogs. */
final class EventLoader {

    /** Shared evenly among the messages. One that has more loses its oldest steps. */
    private static final int MAX_STEPS = 20_000;

    private static final int MAX_SHARED_FACTS = 5_000;

    private static final class MessageSteps {
        final List<Fact> steps = new ArrayList<>();
        boolean shortened;
    }

    private final LongObjectHashMap<@Nullable MessageSteps> byMessage = new LongObjectHashMap<>();
    private final Set<Long> transactions = new HashSet<>();
    private final Set<Integer> backlogs = new HashSet<>();
    private final List<Fact> shared = new ArrayList<>();
    private final RelatedMessages related;
    private final int maxStepsEach;
    private final long until;

    /** {@code matches} is oldest first. Records from {@code until} on are left out. */
    EventLoader(List<QueryMatches.Match> matches, HistoryReader reader, long until) {
        this.maxStepsEach = MAX_STEPS / Math.max(1, matches.size());
        this.until = until;
        this.related = new RelatedMessages(matches);
        LongArrayList keys = new LongArrayList();
        for (QueryMatches.Match match : matches) {
            Fact.Arrival arrival = match.arrival();
            if (arrival.placed()) {
                byMessage.put(arrival.sequence(), new MessageSteps());
                arrival.backlogs().forEach(this::note);
                keys.add(IndexKeys.message(arrival.sequence()));
            }
            if (arrival.transaction() != 0 && transactions.add(arrival.transaction())) {
                keys.add(IndexKeys.message(arrival.transaction()));
            }
        }
        related.wantedParents().forEach(parent -> keys.add(IndexKeys.message(parent)));
        if (!keys.isEmpty()) {
            long from = related.wantedParents().stream()
                    .reduce(matches.get(0).arrival().sequence(), Math::min);
            keys.add(IndexKeys.RESTARTS);
            reader.facts(keys.toArray(), from, this::takeIfAboutMessages);
            gatherBacklogs(reader, from);
        }
    }

    /** In order. Some may be about other messages' transactions and backlogs. */
    List<Fact> after(QueryMatches.Match match) {
        long message = match.sequence();
        List<Fact> facts = new ArrayList<>(match.resends());
        MessageSteps loaded = byMessage.get(message);
        if (loaded != null) {
            facts.addAll(loaded.steps);
            shared.stream().filter(fact -> fact.sequence() > message).forEach(facts::add);
        }
        facts.sort(Comparator.comparingLong(Fact::sequence));
        return facts;
    }

    RelatedMessages related() {
        return related;
    }

    boolean isShortened(QueryMatches.Match match) {
        MessageSteps loaded = byMessage.get(match.sequence());
        return loaded != null && loaded.shortened;
    }

    /** A replay leads to a further backlog, so this goes on until there is no new one. */
    private void gatherBacklogs(HistoryReader reader, long from) {
        Set<Integer> done = new HashSet<>();
        while (done.size() < backlogs.size()) {
            Set<Integer> round = new HashSet<>(backlogs);
            round.removeAll(done);
            done.addAll(round);
            reader.facts(round.stream().mapToLong(IndexKeys::backlog).toArray(), from, fact -> {
                if (fact instanceof Fact.Deletion deletion
                        && round.contains(deletion.backlog().id())) {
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
        if (fact instanceof Fact.Step step && step.sequence() < until) {
            for (long message : step.messages()) {
                MessageSteps loaded = byMessage.get(message);
                if (loaded != null) {
                    take(loaded, step.about(new long[] {message}));
                }
            }
        } else if (fact instanceof Fact.Arrival arrival && arrival.sequence() < until) {
            related.consider(arrival);
        } else if (fact instanceof Fact.Restart
                || (fact instanceof Fact.Preparation prepared && transactions.contains(prepared.transaction()))
                || (fact instanceof Fact.TransactionEnd end && transactions.contains(end.transaction()))) {
            share(fact);
        }
        return true;
    }

    private void take(MessageSteps loaded, Fact.Step step) {
        if (loaded.steps.size() == maxStepsEach) {
            loaded.shortened = true;
            return;
        }
        loaded.steps.add(step);
        BacklogRef to = step.result().to();
        if (to != null) {
            note(to);
        }
    }

    private boolean share(Fact fact) {
        return fact.sequence() < until && shared.size() < MAX_SHARED_FACTS && shared.add(fact);
    }

    private void note(BacklogRef backlog) {
        backlogs.add(backlog.id());
    }
}
