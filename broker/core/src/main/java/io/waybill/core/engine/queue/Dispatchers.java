package io.waybill.core.engine.queue;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.Steps;
import io.waybill.core.engine.runtime.WorkBudget;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Policies;
import io.waybill.core.port.Selector;
import io.waybill.core.port.Selectors;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.Backlogs;
import io.waybill.core.state.Entries;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives each backlog its dispatcher, and shares a turn's work among them. */
public final class Dispatchers {

    private static final int DISPATCHES_PER_TURN = 8192;
    private static final int DISPATCHES_PER_BACKLOG = 2048;

    /** What a look at a backlog counts as, in dispatches, whatever it finds. */
    private static final int VISIT_COST = 4;

    /** Lets the layers above keep their indexes in step. It is called in the middle of a decision. */
    public interface Observer {
        default void added(Dispatcher backlog) {}

        /** The backlog is still there during this call. */
        default void removing(Dispatcher backlog) {}

        default void policyChanged(Dispatcher backlog) {}

        /** A queue has come into being, as opposed to being recovered. */
        default void queueCreated(Destination queue) {}
    }

    final FailureHandler failures;
    final GroupBudget groupBudget;

    private final EngineRuntime runtime;
    private final Predicate<Destination> diverted;
    private final List<Observer> observers = new ArrayList<>();
    private final Set<Dispatcher> withAckTimeout = new LinkedHashSet<>();
    private final Map<Destination, Dispatcher> histories = new LinkedHashMap<>();
    private final Backlogs backlogs;
    private final Policies policies;
    private final Selectors selectors;
    private final IntObjectHashMap<Dispatcher> byId = new IntObjectHashMap<>();
    private final ArrayDeque<Dispatcher> awake = new ArrayDeque<>();

    /** Those that have dispatched in this period, or have a horizon to withdraw. */
    private List<Dispatcher> active = new ArrayList<>();

    /** Those that have messages, and some that no longer do. */
    private final List<Dispatcher> holding = new ArrayList<>();

    private final ArrayDeque<Dispatcher> toExpire = new ArrayDeque<>();
    private final Steps expiry;
    private long expiredUntil;
    private long deletions;

    Predicate<Destination> detours = queue -> false;

    /** {@code diverted} says whether the configuration sends a queue's messages somewhere else. */
    public Dispatchers(
            EngineRuntime runtime,
            Policies policies,
            Selectors selectors,
            int maxGroups,
            Predicate<Destination> diverted) {
        this.runtime = runtime;
        this.backlogs = runtime.state().backlogs();
        this.policies = policies;
        this.selectors = selectors;
        this.diverted = diverted;
        this.groupBudget = new GroupBudget(maxGroups);
        runtime.heap().count(groupBudget::heapBytes);
        this.expiry = new Steps(runtime.work(), this::expire);
        this.failures = new FailureHandler(runtime, this);
    }

    public FailureHandler failures() {
        return failures;
    }

    /** Such a queue takes no sends directly, whatever the configuration says. */
    public void detourWhile(Predicate<Destination> condition) {
        detours = condition;
    }

    public void observe(Observer observer) {
        observers.add(observer);
    }

    public void adoptRecovered() {
        backlogs.all().forEach(this::adopt);
    }

    public Dispatcher of(Backlog backlog) {
        return byId.get(backlog.id());
    }

    /** False once its backlog is deleted. */
    public boolean includes(Dispatcher dispatcher) {
        return byId.containsKey(dispatcher.backlog.id());
    }

    public int count() {
        return byId.size();
    }

    public int lastId() {
        return backlogs.lastId();
    }

    /** Those that are still there, oldest first. */
    public List<Dispatcher> createdAfter(int id) {
        return IntStream.rangeClosed(id + 1, lastId())
                .mapToObj(byId::get)
                .filter(Objects::nonNull)
                .toList();
    }

    /** How many backlogs it has deleted, which tells whether a list of them can be out of date. */
    public long deletions() {
        return deletions;
    }

    public @Nullable Dispatcher existingQueue(Destination queue) {
        List<Backlog> existing = queue.isTopic() ? List.of() : backlogs.of(queue);
        return existing.isEmpty() ? null : of(existing.get(0));
    }

    /** Null unless the topic has a history. */
    public @Nullable Dispatcher historyOf(Destination topic) {
        return histories.get(topic);
    }

    /** A copy. */
    public List<Dispatcher> histories() {
        return List.copyOf(histories.values());
    }

    /** Oldest first. */
    public Collection<Dispatcher> withAckTimeout() {
        return withAckTimeout;
    }

    public Dispatcher requireQueue(Destination queue) throws Refusal {
        Dispatcher dispatcher = existingQueue(queue);
        if (dispatcher == null || SystemQueues.isHidden(queue)) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, queue + " does not exist");
        }
        return dispatcher;
    }

    /** Null for no selector. */
    public @Nullable Selector compile(@Nullable String selector) throws Refusal {
        try {
            return selector == null || selector.isBlank() ? null : selectors.compile(selector);
        } catch (IllegalArgumentException e) {
            throw new Refusal(Refusal.Kind.INVALID_SELECTOR, String.valueOf(e.getMessage()));
        }
    }

    /** Queues come into being when they are first used. */
    public Dispatcher queue(Destination queue, long actor) {
        Dispatcher existing = existingQueue(queue);
        if (existing != null) {
            return existing;
        }
        Dispatcher created = create(BacklogDefinition.queue(queue), actor);
        observers.forEach(observer -> observer.queueCreated(queue));
        return created;
    }

    public Dispatcher create(BacklogDefinition definition, long actor) {
        int id = backlogs.lastId() + 1;
        runtime.journal().write(actor, Reason.REQUESTED, new Change.BacklogCreated(id, definition));
        return adopt(backlogs.get(id));
    }

    /** Nothing of it may be out. */
    public void delete(Dispatcher dispatcher, long actor, Reason reason) {
        List.copyOf(dispatcher.consumers.all()).forEach(consumer -> consumer.port.backlogDeleted());
        observers.forEach(observer -> observer.removing(dispatcher));
        dispatcher.clear();
        runtime.journal().write(actor, reason, new Change.BacklogDeleted(dispatcher.backlog.id()));
        byId.remove(dispatcher.backlog.id());
        deletions++;
        withAckTimeout.remove(dispatcher);
        histories.remove(dispatcher.destination(), dispatcher);
    }

    private Dispatcher adopt(Backlog backlog) {
        BacklogDefinition definition = backlog.definition();
        Destination destination = definition.destination();
        Selector filter = definition.selector() == null ? null : selectors.compileStored(definition.selector());
        Dispatcher dispatcher = new Dispatcher(backlog, policyOf(backlog), filter, isDiverted(backlog), this, runtime);
        backlog.observe(dispatcher);
        if (backlog.depth() > 0) {
            holds(dispatcher);
        }
        byId.put(backlog.id(), dispatcher);
        if (dispatcher.isHistory()) {
            histories.put(destination, dispatcher);
        }
        watchAckTimeout(dispatcher);
        observers.forEach(observer -> observer.added(dispatcher));
        return dispatcher;
    }

    private DestinationPolicy policyOf(Backlog backlog) {
        return backlog.kind().followsPolicy()
                ? policies.of(SystemQueues.governing(backlog.definition().destination()))
                : DestinationPolicy.DEFAULT;
    }

    private boolean isDiverted(Backlog backlog) {
        Destination destination = backlog.definition().destination();
        return backlog.kind() == BacklogKind.QUEUE && !destination.isTemporary() && diverted.test(destination);
    }

    private void watchAckTimeout(Dispatcher dispatcher) {
        if (dispatcher.policy.failures().ackTimeoutMs() != DestinationPolicy.UNLIMITED) {
            withAckTimeout.add(dispatcher);
        } else {
            withAckTimeout.remove(dispatcher);
        }
    }

    /** Gives it what the policies say now. Returns false if it has to keep its old way of ordering. */
    public boolean takeUpPolicy(Dispatcher dispatcher) {
        boolean whole = dispatcher.takeUp(policyOf(dispatcher.backlog), isDiverted(dispatcher.backlog));
        watchAckTimeout(dispatcher);
        observers.forEach(observer -> observer.policyChanged(dispatcher));
        return whole;
    }

    void wake(Dispatcher dispatcher) {
        dispatcher.awake = true;
        awake.addLast(dispatcher);
        activate(dispatcher);
    }

    public boolean hasWork() {
        return !awake.isEmpty();
    }

    public void dispatch() {
        int budget = DISPATCHES_PER_TURN;
        for (int left = awake.size(); left > 0 && budget > 0; left--) {
            Dispatcher dispatcher = awake.removeFirst();
            dispatcher.awake = false;
            int done = dispatcher.dispatch(DISPATCHES_PER_BACKLOG);
            if (done >= DISPATCHES_PER_BACKLOG) {
                dispatcher.wake();
            }
            budget -= done + VISIT_COST;
        }
    }

    /** Goes on with the round of expiry that {@link #endPeriod} began, a page at a time. */
    private boolean expire() {
        Dispatcher dispatcher = toExpire.getFirst();
        runtime.work().charge(WorkBudget.READ);
        // On a full disk expiry waits, since a dead letter frees nothing and its note takes from the reserve.
        expiredUntil = runtime.capacity().isDiskFullFor(1) || !dispatcher.mayExpire.getAsBoolean()
                ? Entries.NONE
                : dispatcher
                        .backlog
                        .entries()
                        .expiry()
                        .visitExpired(expiredUntil, runtime.clock().wallMs(), position -> {
                            runtime.work().charge(2L * WorkBudget.RECORD);
                            failures.expire(dispatcher, position);
                        });
        if (expiredUntil == Entries.NONE) {
            expiredUntil = 0;
            toExpire.removeFirst();
        }
        return !toExpire.isEmpty();
    }

    public void endPeriod() {
        List<Dispatcher> visited = active;
        active = new ArrayList<>();
        for (Dispatcher dispatcher : visited) {
            dispatcher.active = false;
            if (includes(dispatcher)) {
                dispatcher.endPeriod();
                if (dispatcher.backlog.horizon() > 0) {
                    activate(dispatcher);
                }
            }
        }
        holding.forEach(dispatcher -> dispatcher.holding = dispatcher.backlog.depth() > 0);
        holding.removeIf(dispatcher -> !dispatcher.holding);
        if (toExpire.isEmpty()) {
            long nowMs = runtime.clock().wallMs();
            for (Dispatcher dispatcher : holding) {
                if (dispatcher.backlog.entries().expiry().earliestMs() <= nowMs
                        && dispatcher.backlog.kind().expires()) {
                    toExpire.addLast(dispatcher);
                    expiry.soon();
                }
            }
        }
    }

    /** Every backlog that has messages, and perhaps some that had a moment ago. */
    public List<Dispatcher> holding() {
        return Collections.unmodifiableList(holding);
    }

    void holds(Dispatcher dispatcher) {
        if (!dispatcher.holding) {
            dispatcher.holding = true;
            holding.add(dispatcher);
        }
    }

    private void activate(Dispatcher dispatcher) {
        if (!dispatcher.active) {
            dispatcher.active = true;
            active.add(dispatcher);
        }
    }

    public void withdrawHorizons() {
        backlogs.all().forEach(backlog -> of(backlog).horizon.withdraw());
    }
}
