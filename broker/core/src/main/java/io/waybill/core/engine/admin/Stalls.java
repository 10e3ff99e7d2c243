package io.waybill.core.engine.admin;

import io.waybill.core.engine.api.Walk;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.queue.PositionSet;
import io.waybill.core.engine.runtime.Capacity;
import io.waybill.core.engine.runtime.Warnings;
import io.waybill.core.engine.session.FlowControl;
import io.waybill.core.engine.session.ThrottledSessions;
import io.waybill.core.message.DamagedId;
import io.waybill.core.message.Destination;
import io.waybill.core.port.Clock;
import io.waybill.core.port.Rights;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import io.waybill.core.status.Holder;
import io.waybill.core.status.Stall;
import io.waybill.core.text.Units;
import io.waybill.core.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds what makes no progress, without being asked, and logs it once. A backlog is stalled when its oldest message
 * stays its oldest for too long, so one stuck group shows even while the others flow.
 */
final class Stalls {

    private static final long BLOCKED_AFTER_MS = 1000;
    private static final long EXPLAIN_AGAIN_MS = 5000;
    private static final int EXPLAINED_PER_PERIOD = 64;

    /** Each look visits every backlog that has messages, so looks are one more period apart for each so many. */
    private static final int BACKLOGS_PER_PERIOD = 500;

    private static final int MAX_PERIODS_BETWEEN_LOOKS = 20;
    private static final int BIGGEST_HOLDERS = 5;
    private static final int FULL_DISK_ROOM_BYTES = 64 << 10;

    private static final class Watch {
        final long position;
        final long sinceElapsedMs;
        final long sinceMs;
        long explainedElapsedMs = Long.MIN_VALUE;

        @Nullable
        Stall stall;

        Watch(long position, long sinceElapsedMs, long sinceMs) {
            this.position = position;
            this.sinceElapsedMs = sinceElapsedMs;
            this.sinceMs = sinceMs;
        }
    }

    private final BrokerState state;
    private final Clock clock;
    private final Capacity capacity;
    private final Warnings warnings;
    private final Supplier<Walk> walks;
    private final Dispatchers dispatchers;
    private final ThrottledSessions throttled;
    private final Explanations explanations;
    private Map<Dispatcher, Watch> watches = Map.of();
    private Map<FlowControl, Stall> blocked = Map.of();
    private Map<Dispatcher, Stall> damaged = Map.of();
    private @Nullable Stall unwritable;
    private int periodsSinceLook;
    private boolean looking;
    private boolean watchingRoom;

    Stalls(
            BrokerState state,
            Clock clock,
            Capacity capacity,
            Warnings warnings,
            Supplier<Walk> walks,
            Dispatchers dispatchers,
            ThrottledSessions throttled,
            Explanations explanations) {
        this.state = state;
        this.clock = clock;
        this.capacity = capacity;
        this.warnings = warnings;
        this.walks = walks;
        this.dispatchers = dispatchers;
        this.throttled = throttled;
        this.explanations = explanations;
    }

    /** Those of readable destinations, each naming only readable holders. */
    void shownTo(Rights rights, Walk walk, Consumer<Stall> visitor) {
        List<Stall> all = all();
        Consumer<String> show = holders -> walk.each(all, stall -> {
            if (stall.destination() == null ? rights.seesTotals() : mayRead(rights, stall.destination())) {
                visitor.accept(isForLackOfRoom(stall) ? stall.explainedAs(stall.explanation() + holders) : stall);
            }
        });
        if (unwritable == null && blocked.isEmpty()) {
            show.accept("");
        } else {
            biggestHolders(rights, walk, holders -> show.accept(inWords(holders)));
        }
    }

    private static boolean isForLackOfRoom(Stall stall) {
        return stall.kind() == Stall.Kind.DISK_FULL || stall.kind() == Stall.Kind.BLOCKED_PRODUCERS;
    }

    /** A temporary destination is one connection's own, whatever the rights say of all of them. */
    static boolean mayRead(Rights rights, Destination destination) {
        return destination.isTemporary() ? rights.isOperator() : rights.allows(Rights.Right.READ, destination);
    }

    List<Stall> all() {
        List<Stall> stalls = new ArrayList<>();
        if (unwritable != null) {
            stalls.add(unwritable);
        }
        stalls.addAll(damaged.values());
        stalls.addAll(blocked.values());
        for (Watch watch : watches.values()) {
            if (watch.stall != null) {
                stalls.add(watch.stall);
            }
        }
        return stalls;
    }

    void biggestHolders(Rights rights, Walk walk, Consumer<List<Holder>> done) {
        List<Holder> biggest = new ArrayList<>();
        walk.each(state.backlogs().all(), backlog -> {
            long bytes = backlog.bytes(false) + backlog.bytes(true);
            int place = biggest.size();
            while (place > 0 && bytesOf(biggest.get(place - 1)) < bytes) {
                place--;
            }
            if (place < BIGGEST_HOLDERS
                    && backlog.depth() > 0
                    && state.backlogs().find(backlog.id()) != null
                    && mayRead(rights, backlog.definition().destination())) {
                biggest.add(
                        place, new Holder(backlog.definition().toString(), backlog.bytes(false), backlog.bytes(true)));
                biggest.subList(Math.min(BIGGEST_HOLDERS, biggest.size()), biggest.size())
                        .clear();
            }
        });
        walk.then(() -> done.accept(biggest));
    }

    private static long bytesOf(Holder holder) {
        return holder.memoryBytes() + holder.diskBytes();
    }

    void endPeriod() {
        int periodsBetween =
                Math.min(MAX_PERIODS_BETWEEN_LOOKS, dispatchers.holding().size() / BACKLOGS_PER_PERIOD);
        if (++periodsSinceLook >= periodsBetween && !looking) {
            looking = true;
            new Look(periodsSinceLook * EXPLAINED_PER_PERIOD).start();
            periodsSinceLook = 0;
        }
        if (!watchingRoom) {
            watchRoom();
        }
    }

    private void watchRoom() {
        watchingRoom = true;
        Walk walk = walks.get();
        List<Stall> found = new ArrayList<>();
        watchDisk(found);
        Map<FlowControl, Stall> current = new LinkedHashMap<>();
        walk.each(throttled.all(), session -> watchProducer(session, current, found))
                .then(() -> {
                    blocked = current;
                    if (!found.isEmpty()) {
                        biggestHolders(
                                Rights.ALL,
                                walk,
                                holders -> walk.each(
                                        found,
                                        stall -> warnings.warn(stall.explanation()
                                                + (isForLackOfRoom(stall) ? inWords(holders) : ""))));
                    }
                })
                .then(() -> watchingRoom = false)
                .start();
    }

    private void watchDisk(List<Stall> found) {
        Stall.Kind kind = capacity.isFailing() ? Stall.Kind.IO_ERROR : Stall.Kind.DISK_FULL;
        if (!capacity.isDiskFullFor(FULL_DISK_ROOM_BYTES)) {
            unwritable = null;
        } else if (unwritable == null || unwritable.kind() != kind) {
            unwritable = kind == Stall.Kind.IO_ERROR
                    ? new Stall(kind, null, "io-error", capacity.whyUnwritable() + ".", clock.wallMs())
                    : new Stall(kind, null, "over-limit", "The disk is full, so sends are refused.", clock.wallMs());
            found.add(unwritable);
        }
    }

    /** It is not logged, since each quarantine is. */
    private Stall damage(Dispatcher dispatcher) {
        Backlog backlog = dispatcher.backlog();
        PositionSet quarantined = dispatcher.retries().quarantined();
        String oldest = DamagedId.of(backlog.entries().message(quarantined.firstFrom(0)));
        Stall known = damaged.get(dispatcher);
        return new Stall(
                Stall.Kind.DAMAGED,
                backlog.definition().destination(),
                "damaged",
                backlog.definition() + " has " + Words.count(quarantined.size(), "message")
                        + " that cannot be read from the disk. The group of such a message waits until it is repaired or"
                        + " an operator skips it. The oldest is " + oldest + ".",
                known == null ? clock.wallMs() : known.sinceMs(),
                oldest);
    }

    private final class Look {

        private final Map<Dispatcher, Watch> current = new LinkedHashMap<>();
        private final Map<Dispatcher, Stall> currentDamage = new LinkedHashMap<>();
        private int mayExplain;

        Look(int mayExplain) {
            this.mayExplain = mayExplain;
        }

        void start() {
            walks.get()
                    .each(dispatchers.holding(), this::visit)
                    .then(() -> {
                        watches = current;
                        damaged = currentDamage;
                        looking = false;
                    })
                    .start();
        }

        private void visit(Dispatcher dispatcher) {
            Backlog backlog = dispatcher.backlog();
            if (dispatcher.retries().quarantined().size() > 0) {
                currentDamage.put(dispatcher, damage(dispatcher));
            }
            long oldest = dispatcher.depthHere() == 0 || !backlog.kind().isConsumed()
                    ? Entries.NONE
                    : dispatcher.firstHereFrom(0);
            // Dead letters are meant to lie there.
            if (oldest == Entries.NONE
                    || (backlog.entries().has(oldest, Entry.DEAD_LETTER) && !dispatcher.hasSubscribers())) {
                return;
            }
            long nowMs = clock.elapsedMs();
            Watch watch = watches.get(dispatcher);
            if (watch == null || watch.position != oldest) {
                watch = new Watch(oldest, nowMs, clock.wallMs());
            }
            current.put(dispatcher, watch);
            if (nowMs - watch.sinceElapsedMs >= dispatcher.policy().stallAfterMs()
                    && nowMs >= watch.explainedElapsedMs + EXPLAIN_AGAIN_MS
                    && mayExplain-- > 0) {
                watch.explainedElapsedMs = nowMs;
                explain(dispatcher, watch);
            }
        }
    }

    private void explain(Dispatcher dispatcher, Watch watch) {
        explanations.explain(dispatcher, watch.position, oldest -> {
            if (oldest != null) {
                BacklogDefinition backlog = dispatcher.backlog().definition();
                String reason = oldest.location().reason();
                Stall stall = new Stall(
                        Stall.Kind.NO_PROGRESS,
                        backlog.destination(),
                        reason,
                        backlog + " is stalled (" + reason + ") with "
                                + Words.count(dispatcher.depthHere(), "message") + ". Its oldest, "
                                + oldest.content().message().id() + ": "
                                + oldest.location().explanation(),
                        watch.sinceMs);
                watch.stall = watch.stall != null && watch.stall.reason().equals(reason) ? stall : logged(stall);
            }
        });
    }

    private void watchProducer(FlowControl session, Map<FlowControl, Stall> current, List<Stall> found) {
        FlowControl.Blockage blockage = session.blockage();
        if (blockage == null || clock.elapsedMs() - blockage.sinceElapsedMs() < BLOCKED_AFTER_MS) {
            return;
        }
        Stall stall = blocked.get(session);
        if (stall == null) {
            stall = new Stall(
                    Stall.Kind.BLOCKED_PRODUCERS,
                    blockage.destination(),
                    "over-limit",
                    "Producer " + session.client().clientId() + " at "
                            + session.client().address() + " is blocked because " + blockage.why() + ".",
                    blockage.sinceMs());
            found.add(stall);
        }
        current.put(session, stall);
    }

    private static String inWords(List<Holder> holders) {
        return holders.isEmpty()
                ? ""
                : holders.stream()
                        .map(holder -> holder.name() + " (" + Units.sizeInWords(bytesOf(holder)) + ")")
                        .collect(Collectors.joining(", ", " The biggest holders are ", "."));
    }

    private Stall logged(Stall stall) {
        warnings.warn(stall.explanation());
        return stall;
    }
}
