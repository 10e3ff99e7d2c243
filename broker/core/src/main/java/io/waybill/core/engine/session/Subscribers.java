package io.waybill.core.engine.session;

import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.queue.FailureHandler;
import io.waybill.core.engine.routing.WildcardIndex;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.message.Destination;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Makes subscribers, and joins those that consume by pattern to each queue that they want, now and later. */
public final class Subscribers implements Dispatchers.Observer {

    private final EngineRuntime runtime;
    private final FailureHandler failures;
    private final WildcardIndex wildcards;
    private final LostConnections lostConnections;
    private final Map<EngineSubscriber, Predicate<Dispatcher>> byPattern = new LinkedHashMap<>();

    public Subscribers(
            EngineRuntime runtime, FailureHandler failures, WildcardIndex wildcards, LostConnections lostConnections) {
        this.runtime = runtime;
        this.failures = failures;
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
        List<Dispatcher> matching =
                wanted == null ? List.of() : wildcards.queues().filter(wanted).toList();
        long heapBytes = ConnectionBudget.ofConsumer(
                subscription,
                (long) backlogs.named().size() + matching.size(),
                ConnectionBudget.ofSelector(backlogs.selector()));
        session.heap().add(heapBytes);
        var subscriber = new EngineSubscriber(
                session, subscription, filter, listener, runtime, failures, lostConnections, ended -> {
                    session.heap().release(heapBytes);
                    open.remove(ended);
                    byPattern.remove(ended);
                });
        open.add(subscriber);
        backlogs.named().forEach(subscriber::join);
        if (wanted != null) {
            byPattern.put(subscriber, wanted);
            matching.forEach(subscriber::join);
        }
        runtime.events().publishAndDrain(new BrokerEvent.ConsumerAdded(session.client(), subscription));
        return subscriber;
    }

    @Override
    public void added(Dispatcher backlog) {
        if (backlog.destination().kind() == Destination.Kind.QUEUE) {
            byPattern.forEach((subscriber, wanted) -> {
                if (wanted.test(backlog)) {
                    subscriber.join(backlog);
                }
            });
        }
    }
}
