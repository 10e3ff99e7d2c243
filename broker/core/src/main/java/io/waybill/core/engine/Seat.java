package io.waybill.core.engine;

import io.waybill.core.record.Attempts;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A subscriber's place at one backlog. A consumer of several queues has a seat at each, and one prefetch for all. */
final class Seat {

    final Subscriber subscriber;
    final Dispatcher dispatcher;
    final ReadyGroups ready = new ReadyGroups();
    final IdleGroups idle;

    /** What the dispatcher has chosen for it in this turn and not yet recorded. */
    final List<Delivery> picks = new ArrayList<>();

    /** Null unless its subscriber has to choose among what the backlog holds. */
    @Nullable
    Matches matches;

    int groupsOwned;

    /** How many of the backlog's entries are out through it. */
    int held;

    /** It was passed over for lack of room, and its subscriber is to wake it. */
    boolean waitsForRoom;

    boolean open = true;

    Seat(Subscriber subscriber, Dispatcher dispatcher) {
        this.subscriber = subscriber;
        this.dispatcher = dispatcher;
        this.idle = new IdleGroups(dispatcher.engine.idleGroups);
        judgeAfresh();
    }

    void judgeAfresh() {
        matches = subscriber.sieve.choosesAt(dispatcher) ? new Matches(this) : null;
    }

    /** Whether it can take an entry with this history now. If it cannot, it is woken when that may have changed. */
    boolean accepts(Attempts next) {
        return noted(subscriber.accepts(next));
    }

    boolean hasRoom() {
        return noted(subscriber.hasRoom());
    }

    private boolean noted(boolean room) {
        if (!room && !waitsForRoom) {
            subscriber.wakeLater(this);
        }
        return room;
    }

    boolean isOpen() {
        return open && subscriber.isOpen();
    }

    /** Null unless it is another broker's. */
    @Nullable
    String account() {
        Demand demand = subscriber.subscription.demand();
        return demand == null ? null : demand.account();
    }

    boolean isExclusive() {
        return subscriber.subscription.exclusive();
    }

    boolean isRetrying() {
        return subscriber.isRetrying();
    }

    int priority() {
        return subscriber.subscription.priority();
    }

    /** What its subscriber holds from this backlog, as dispatched. */
    Stream<Delivery> deliveries() {
        return Stream.iterate(subscriber.oldest(), Objects::nonNull, at -> at.next)
                .filter(each -> each.seat == this);
    }

    List<Group> groupsInHand() {
        return deliveries()
                .map(delivery -> delivery.group)
                .filter(Group::isNamed)
                .distinct()
                .toList();
    }

    @Nullable
    Delivery oldestOf(Group group) {
        return deliveries().filter(each -> each.group == group).findFirst().orElse(null);
    }
}
