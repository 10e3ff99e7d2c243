package io.waybill.core.engine.feature.home;

import io.waybill.core.engine.api.Walk;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.routing.HomeRouter;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.WorkBudget;
import io.waybill.core.home.HomeChoice;
import io.waybill.core.home.HomeHistory;
import io.waybill.core.home.HomeReport;
import io.waybill.core.home.Leftovers;
import io.waybill.core.message.Destination;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds, again and again during one handover, the groups that this broker still has although they have another home, by
 * its own list or by that of a neighbour that has replaced a queue's homes. It looks only at what each queue had when it
 * began, since later messages of such a group came for a consumer.
 */
final class LeftoverCount {
    /** A round is followed by a pause of a millisecond for each so many messages. */
    private static final int MESSAGES_PER_MS_OF_PAUSE = 1000;

    /** The part of a queue that may have leftovers. */
    private record Part(Dispatcher queue, List<List<String>> lists, long until) {}

    private final EngineRuntime runtime;
    private final Dispatchers dispatchers;
    private final HomeRouter router;
    private final HomeReport own;
    private final List<HomeHistory> askers;
    private final Consumer<Leftovers> counted;
    private final long changedAt;
    private @Nullable List<Part> parts;
    private long nextRoundMs;

    LeftoverCount(
            EngineRuntime runtime,
            Dispatchers dispatchers,
            HomeRouter router,
            HomeReport own,
            List<HomeHistory> askers,
            Consumer<Leftovers> counted) {
        this.askers = askers;
        this.runtime = runtime;
        this.dispatchers = dispatchers;
        this.router = router;
        this.own = own;
        this.counted = counted;
        changedAt = runtime.journal().nextSequence();
    }

    void endPeriod() {
        if (runtime.clock().elapsedMs() < nextRoundMs) {
            return;
        }
        Walk walk = new Walk(runtime.work(), Runnable::run);
        if (parts != null) {
            nextRoundMs = Long.MAX_VALUE;
            count(walk, parts);
        } else if (runtime.state().placements().isEmpty()) {
            nextRoundMs = Long.MAX_VALUE;
            findParts(walk);
        }
        walk.start();
    }

    private void findParts(Walk walk) {
        List<Dispatcher> shared = new ArrayList<>();
        walk.each(runtime.state().backlogs().all(), backlog -> {
            if (backlog.kind() == BacklogKind.QUEUE
                    && runtime.state().backlogs().find(backlog.id()) != null
                    && !listsFor(backlog.definition().destination()).isEmpty()) {
                shared.add(dispatchers.of(backlog));
            }
        });
        walk.then(() -> {
            nextRoundMs = 0;
            // A transaction from before the change can still add to a group that has gone elsewhere.
            boolean awaited = runtime.state().transactions().oldest() <= changedAt
                    && shared.stream().anyMatch(queue -> queue.awaitedCommits() > 0);
            if (!awaited && runtime.state().placements().isEmpty()) {
                parts = shared.stream()
                        .map(queue -> new Part(
                                queue,
                                listsFor(queue.destination()),
                                queue.backlog().nextPosition()))
                        .toList();
                endPeriod();
            }
        });
    }

    private List<List<String>> listsFor(Destination queue) {
        Stream<List<String>> asked = askers.stream()
                .filter(asker -> asker.replacesHomesOf(queue.name()))
                .map(asker -> asker.current().homesOf(queue.name()));
        Stream<List<String>> ours =
                Stream.of(own.homesOf(queue.name())).filter(homes -> !homes.isEmpty() && router.isShared(queue));
        return Stream.concat(ours, asked).distinct().toList();
    }

    private void count(Walk walk, List<Part> all) {
        var found = new Leftovers.Builder();
        long[] seen = {0};
        walk.each(all, part -> countFrom(walk, part, 0, found, seen)).then(() -> {
            nextRoundMs = runtime.clock().elapsedMs() + seen[0] / MESSAGES_PER_MS_OF_PAUSE;
            counted.accept(found.build());
        });
    }

    private void countFrom(Walk walk, Part part, long from, Leftovers.Builder found, long[] seen) {
        Entries entries = part.queue.backlog().entries();
        long position = dispatchers.includes(part.queue) ? entries.firstFrom(from) : Entries.NONE;
        for (int left = WorkBudget.STEP; position != Entries.NONE && position < part.until; left--) {
            if (left == 0) {
                long next = position;
                walk.then(() -> countFrom(walk, part, next, found, seen));
                return;
            }
            long groupKey = entries.groupKey(position);
            if (groupKey != Entry.UNGROUPED
                    && part.lists.stream().anyMatch(homes -> !HomeChoice.allows(homes, groupKey, own.broker()))) {
                found.add(part.queue.destination().name(), groupKey);
            }
            seen[0]++;
            runtime.work().charge(1);
            position = entries.firstFrom(position + 1);
        }
    }
}
