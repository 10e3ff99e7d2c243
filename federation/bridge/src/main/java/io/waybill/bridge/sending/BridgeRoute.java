package io.waybill.bridge.sending;

import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.port.Selector;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One consumer on this broker that stands for one or more on the peer. */
final class BridgeRoute {
    /** With this many transferred and not yet consumed over there, the rest of the backlog waits here. */
    private static final int MAX_OPEN_TRANSFERS = 25_000;

    static final Selector EVERYTHING = (message, redeliveries) -> true;

    /** Routes with equal keys are one. */
    final Object key;

    final RemoteDemand demand;

    /** The remote consumers, each with the messages that it wants of a topic. */
    final Map<Object, Selector> members = new HashMap<>();

    /** A durable subscription from an earlier link, which may serve subscribers that this one has not heard of. */
    boolean inherited;

    /** Null unless it stands for consumers of a queue. */
    @Nullable
    ReplayFilter replay;

    /** Sent, and still held by the subscriber until the peer answers. */
    int unanswered;

    private final int window;
    private final BooleanSupplier paused;
    private final Map<Destination, Integer> transfersByQueue = new HashMap<>();
    private @Nullable Subscriber subscriber;

    /** No longer held by the subscriber, but not yet safe either. */
    private int underway;

    private int openTransfers;

    private int credit;

    BridgeRoute(Object key, RemoteDemand demand, int window, BooleanSupplier paused) {
        this.key = key;
        this.demand = demand;
        this.window = window;
        this.paused = paused;
    }

    Destination destination() {
        return demand.destination();
    }

    boolean isForAQueue() {
        return demand.isForAQueue();
    }

    boolean isForRemotePoints() {
        return SystemQueues.homeOf(demand.destination()) != null;
    }

    /** A durable route is not while it waits for its remote subscriber to come online. No route is once closed. */
    boolean isActive() {
        return subscriber != null;
    }

    Subscriber subscriber() {
        return Objects.requireNonNull(subscriber);
    }

    /** The subscriber starts without credit. */
    void activate(Subscriber opened) {
        subscriber = opened;
        credit = 0;
        grant();
    }

    /** What the subscriber holds goes back, as unseen. */
    void close() {
        if (subscriber != null) {
            subscriber.close(null);
            subscriber = null;
        }
    }

    boolean hasDemand() {
        return demand.unasked() || inherited || !members.isEmpty();
    }

    boolean isWantedByAMember(Message message) {
        if (demand.unasked() || inherited) {
            return true;
        }
        for (Selector selector : members.values()) {
            if (selector.matches(message, 0)) {
                return true;
            }
        }
        return false;
    }

    void countUnderway(int change) {
        underway += change;
    }

    void countTransfers(Destination queue, int change) {
        openTransfers += change;
        transfersByQueue.merge(queue, change, (before, more) -> before + more == 0 ? null : before + more);
    }

    Set<Destination> queuesWithTransfers() {
        return transfersByQueue.keySet();
    }

    /** Gives the subscriber the room that is left. Call it after a run of changes. */
    void grant() {
        int room = paused.getAsBoolean() || !hasDemand()
                ? 0
                : Math.max(0, Math.min(window - underway, MAX_OPEN_TRANSFERS - openTransfers));
        if (subscriber != null && room != credit) {
            credit = room;
            subscriber.setPrefetch(room);
        }
    }
}
