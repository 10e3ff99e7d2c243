package io.waybill.trace.search;

import io.waybill.core.status.Whereabouts;
import io.waybill.trace.Findings;
import io.waybill.trace.FoundMessage;
import io.waybill.trace.TraceUnavailableException;
import io.waybill.trace.history.History;
import io.waybill.trace.history.Lookup;
import io.waybill.trace.intake.Progress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Answers one question, blocking its thread. The history says what happened, and the engine is asked only about
 * messages that the history has not seen leave. Then the history is read again up to the engine's answer, so that both
 * speak of the same moment.
 */
public final class Search {

    private static final long CATCH_UP_MS = 3_000;
    private static final long ENGINE_TIMEOUT_SECONDS = 10;
    /** A message can move on while the engine explains it. */
    private static final int MAX_ROUNDS = 3;
    /** The engine reads a message to explain it, so it is asked about a few at a time. */
    private static final int EXPLAINED_AT_ONCE = 16;

    /** How far a message is followed through mediations, and how many such parts of ways one answer may rest on. */
    private static final int MAX_MEDIATIONS = 16;

    private static final int MAX_PARTS = 5_000;

    private final String broker;
    private final Present present;
    private final Progress progress;
    private final LongSupplier clock;
    private final Set<Findings.Gap> gaps = new LinkedHashSet<>();
    private final Map<Long, List<Whereabouts>> held = new HashMap<>();
    private long until;
    private boolean behind;

    public Search(String broker, Present present, Progress progress, LongSupplier clock) {
        this.broker = broker;
        this.present = present;
        this.progress = progress;
        this.clock = clock;
    }

    public Findings answer(Query query, int limit) throws InterruptedException {
        History history = historyOfNow();
        Lookup lookup = new Lookup(history);
        Matches matches = new Matches(query, limit, lookup);
        gaps.addAll(history.gaps());
        gaps.addAll(lookup.unreadable());
        List<Story> stories = stories(matches, history);
        for (int round = 0; round < MAX_ROUNDS && explain(stories); round++) {
            long before = until;
            history = historyOfNow();
            if (until == before) {
                break;
            }
            stories = stories(matches, history);
        }
        if (behind) {
            String trouble = progress.trouble();
            String cause =
                    trouble == null ? "the trace has not caught up yet" : "the trace cannot be written: " + trouble;
            gaps.add(new Findings.Gap(
                    Instant.ofEpochMilli(history.latestMs()), Instant.ofEpochMilli(clock.getAsLong()), cause));
        }
        List<FoundMessage> found = new ArrayList<>();
        Story.joined(stories).forEach(story -> found.addAll(story.tell(heldOf(story))));
        return new Findings(Instant.ofEpochMilli(history.sinceMs()), List.copyOf(gaps), matches.hasMore(), found);
    }

    private History historyOfNow() throws InterruptedException {
        until = await(present.lastSequence()) + 1;
        History history = progress.await(until, behind ? 0 : CATCH_UP_MS);
        if (history == null) {
            String trouble = progress.trouble();
            throw new TraceUnavailableException(
                    trouble == null ? "The trace is still being opened" : "The trace cannot be opened: " + trouble);
        }
        behind = history.until() < until;
        return history;
    }

    private List<Story> stories(Matches matches, History history) {
        List<Matches.Match> ordered = matches.oldestFirst();
        Lookup lookup = new Lookup(history);
        Dossiers dossiers = new Dossiers(ordered, lookup, until);
        for (int hop = 0;
                hop < MAX_MEDIATIONS
                        && ordered.size() < MAX_PARTS
                        && !dossiers.kin().missingParts().isEmpty();
                hop++) {
            ordered = Stream.concat(ordered.stream(), dossiers.kin().missingParts().stream())
                    .sorted(Comparator.comparingLong(
                            match -> match.arrival().stamp().sequence()))
                    .toList();
            dossiers = new Dossiers(ordered, lookup, until);
        }
        gaps.addAll(lookup.unreadable());
        List<Story> stories = new ArrayList<>();
        for (Matches.Match match : ordered) {
            stories.add(new Story(
                    broker, match.arrival(), dossiers.after(match), dossiers.isShortened(match), dossiers.kin()));
        }
        return stories;
    }

    /** Asks the engine about the messages that need it, and returns whether there were any. */
    private boolean explain(List<Story> stories) throws InterruptedException {
        List<Story> open = stories.stream()
                .filter(story -> !story.agreesWith(heldOf(story)))
                .toList();
        for (int from = 0; from < open.size(); from += EXPLAINED_AT_ONCE) {
            List<Story> some = open.subList(from, Math.min(open.size(), from + EXPLAINED_AT_ONCE));
            List<CompletableFuture<List<Whereabouts>>> answers =
                    some.stream().map(story -> present.explain(story.message())).toList();
            for (int i = 0; i < some.size(); i++) {
                held.put(some.get(i).message(), await(answers.get(i)));
            }
        }
        return !open.isEmpty();
    }

    private List<Whereabouts> heldOf(Story story) {
        return held.getOrDefault(story.message(), List.of());
    }

    private static <T> T await(CompletableFuture<T> answer) throws InterruptedException {
        try {
            return answer.get(ENGINE_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new TraceUnavailableException(
                    "The broker did not answer within " + ENGINE_TIMEOUT_SECONDS + " seconds");
        }
    }
}
