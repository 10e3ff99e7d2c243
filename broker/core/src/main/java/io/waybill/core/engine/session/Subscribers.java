package io.waybill.core.engine.session;

import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.routing.WildcardIndex;
import io.waybill.core.engine.runtime.EngineRuntime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Makes subscribers, and joins those that consume by pattern to each queue that they want, now and later. */
public final class Subscribers implements Dispatchers.Observer {

    private static final int JOIN_WEIGHT = 2;

    private final EngineRuntime runtime;
    private final Dispatchers dispatchers;
    private final WildcardIndex wildcards;
    private final LostConnections lostConnections;
    private final Map<EngineSubscriber, Predicate<Dispatcher>> byPattern = new LinkedHashMap<>();

    public Subscribers(
            EngineRuntime runtime, Dispatchers dispatchers, WildcardIndex wildcards, LostConnections lostConnections) {
        this.runtime = runtime;
        this.dispatchers = dispatchers;
        this.wildcards = wildcards;
        this.lostConnections = lostConnections;
    }

    /** {@code open} is its session's list, which has it for as long as it is open. */
    EngineSubscriber create(
            SessionContext session,
            Subscription subscription,
            SubscriptionResolver.Opened backlogs,
            DeliveryListener listener,
            List<EngineSubscriber> open) {
        var filter = new SubscriptionFilter(
                session.client(),
                subscription,
                backlogs.selector(),
                runtime.state().inbound());
        Predicate<Dispatcher> wanted = backlogs.byPattern();
        long heapBytes = ConnectionBudget.ofConsumer(
                subscription, backlogs.named().size(), ConnectionBudget.ofSelector(backlogs.selector()));
        session.heap().add(heapBytes);
        var subscriber = new EngineSubscriber(
                session, subscription, filter, listener, runtime, dispatchers.failures(), lostConnections, ended -> {
                    session.heap().release(heapBytes);
                    open.remove(ended);
                    byPattern.remove(ended);
                });
        open.add(subscriber);
        backlogs.named().forEach(queue -> subscriber.join(queue, 0));
        if (wanted == null && backlogs.named().size() == 1 && subscription.demand() == null) {
            subscriber.slowStart.begin(backlogs.named().get(0).consumers());
        }
        runtime.events().publishAndDrain(new BrokerEvent.ConsumerAdded(session.client(), subscription));
        if (wanted != null) {
            byPattern.put(subscriber, wanted);
            session.requests.forEach(List.copyOf(wildcards.queues()), JOIN_WEIGHT, queue -> {
                if (subscriber.isOpen() && dispatchers.includes(queue) && wanted.test(queue)) {
                    joinByPattern(subscriber, queue);
                }
            });
        }
        return subscriber;
    }

    /** It cannot be left out of a queue unawares. When it comes back, it is refused with the reason. */
    private static void joinByPattern(EngineSubscriber subscriber, Dispatcher queue) {
        try {
            subscriber.session.heap().reserve(ConnectionBudget.BINDING_BYTES);
            subscriber.join(queue, ConnectionBudget.BINDING_BYTES);
        } catch (Refusal noRoom) {
            subscriber.session.dropSoon("its consumer of " + subscriber.subscription.destination()
                    + " cannot take on another queue. " + noRoom.getMessage());
        }
    }

    @Override
    public void added(Dispatcher backlog) {
        if (wildcards.queues().contains(backlog)) {
            byPattern.forEach((subscriber, wanted) -> {
                if (wanted.test(backlog)) {
                    joinByPattern(subscriber, backlog);
                }
            });
        }
    }
}
