package io.waybill.core.engine.feature.transfer;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.Demand;
import io.waybill.core.engine.api.MessageStamps;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.queue.Hold;
import io.waybill.core.engine.routing.Access;
import io.waybill.core.engine.routing.Addresses;
import io.waybill.core.engine.routing.Admission;
import io.waybill.core.engine.routing.MessageAppender;
import io.waybill.core.engine.routing.MessageCopy;
import io.waybill.core.engine.routing.RouteResolver;
import io.waybill.core.engine.routing.Router;
import io.waybill.core.engine.routing.RoutingLayer;
import io.waybill.core.engine.routing.RoutingRules;
import io.waybill.core.engine.routing.Sender;
import io.waybill.core.engine.routing.WideSend;
import io.waybill.core.engine.runtime.Capacity;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.Journal;
import io.waybill.core.engine.runtime.WorkBudget;
import io.waybill.core.engine.session.EngineDelivery;
import io.waybill.core.engine.session.EngineSession;
import io.waybill.core.engine.session.EngineSubscriber;
import io.waybill.core.engine.session.SessionContext;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.record.Arrival;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Transfer;
import io.waybill.core.state.TransferTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Transfers messages to other brokers, and takes in theirs. */
public final class Transfers implements Outages {

    private Outages outages = (backlog, transfersId) -> null;

    private final Journal journal;
    private final BrokerState state;
    private final Capacity capacity;
    private final WorkBudget work;
    private final Dispatchers dispatchers;
    private final RoutingRules rules;

    private final RouteResolver resolver;
    private final Router router;
    private final MessageAppender appender;
    private final Supplier<Walk> walks;
    private final Map<String, PeerTransfers> byId = new HashMap<>();

    public Transfers(EngineRuntime runtime, Dispatchers dispatchers, RoutingLayer routing, Supplier<Walk> walks) {
        this.journal = runtime.journal();
        this.state = runtime.state();
        this.capacity = runtime.capacity();
        this.work = runtime.work();
        this.dispatchers = dispatchers;
        this.rules = routing.rules();

        this.resolver = routing.resolver();
        this.router = routing.router();
        this.appender = routing.appender();
        this.walks = walks;
    }

    public void adoptRecovered() {
        TransferTable outbound = state.outbound();
        for (String transfersId : outbound.transfersIds()) {
            for (Transfer transfer : outbound.of(transfersId)) {
                Dispatcher queue = dispatchers.of(state.backlogs().get(transfer.backlog()));
                of(transfersId).open(transfer, Hold.recovered(queue, transfer.position(), transfersId));
            }
        }
        state.inbound().observe(inbound -> of(inbound.transfersId()).left(inbound));
    }

    /** The transfers to and from the broker that {@link Demand#transfersId} names so. */
    public PeerTransfers of(String id) {
        return byId.computeIfAbsent(id, unused -> new PeerTransfers(journal, state, dispatchers, walks, id));
    }

    /** The ids that have an open transfer. */
    public Set<String> openIds() {
        Set<String> ids = new LinkedHashSet<>(state.outbound().transfersIds());
        ids.addAll(state.inbound().transfersIds());
        return ids;
    }

    public void explainOutages(Outages explainer) {
        outages = explainer;
    }

    @Override
    public @Nullable String explain(BacklogDefinition backlog, @Nullable String transfersId) {
        return outages.explain(backlog, transfersId);
    }

    /**
     * Transfers messages of queues to the broker of the subscriber's demand, which frees their credit. Follow it with
     * {@link Session#answer} before they are sent. The transfers outlive the subscriber, and are in the order of the
     * deliveries.
     */
    public List<OutboundTransfer> send(Subscriber subscriber, List<Delivery> deliveries) {
        var consumer = (EngineSubscriber) subscriber;
        Demand demand = Objects.requireNonNull(consumer.subscription().demand());
        List<OutboundTransfer> transfers = new ArrayList<>(deliveries.size());
        consumer.handOver(deliveries, run -> transfers.addAll(record(run, demand)));
        return transfers;
    }

    /** They are all from one queue. */
    private List<OutboundTransfer> record(List<EngineDelivery> deliveries, Demand demand) {
        Dispatcher queue = deliveries.get(0).queue();
        long actor = deliveries.get(0).actor();
        List<OutboundTransfer> outbound = new ArrayList<>(deliveries.size());
        for (int from = 0; from < deliveries.size(); from += Change.TransfersBegun.MAX_ENTRIES) {
            List<EngineDelivery> some =
                    deliveries.subList(from, Math.min(deliveries.size(), from + Change.TransfersBegun.MAX_ENTRIES));
            journal.write(
                    actor,
                    Reason.FORWARDED,
                    new Change.TransfersBegun(demand.transfersId(), demand.peerName(), EngineDelivery.refs(some)));
            for (EngineDelivery delivery : some) {
                Transfer transfer = Objects.requireNonNull(
                        state.outbound().at(queue.backlog().id(), delivery.position()));
                outbound.add(of(demand.transfersId())
                        .open(transfer, new Hold(queue, delivery.position(), delivery.group(), demand.transfersId())));
            }
        }
        return outbound;
    }

    /**
     * Takes in a message from another broker at once. A refusal records nothing, since the bridge keeps the message and
     * tries again. Follow it with {@link Session#answer}.
     *
     * @return false if it is a duplicate
     */
    public boolean receive(Session session, Message message, Arrival arrival, @Nullable WideSend prepared)
            throws Refusal {
        SessionContext bridge = EngineSession.contextOf(session);
        bridge.requireOpen();
        boolean isNew = store(bridge, MessageStamps.withSender(message, bridge.client()), arrival, prepared);
        bridge.flowControl().countSend();
        return isNew;
    }

    /** Null unless the message is for so many that it should be prepared in steps before it is received. */
    public @Nullable WideSend prepare(Session session, Message message, Arrival arrival) {
        if (!router.mayBeWide(message, work.itemsAtOnce())) {
            return null;
        }
        SessionContext bridge = EngineSession.contextOf(session);
        Message stamped = MessageStamps.withSender(message, bridge.client());
        try {
            Access.checkMayRelay(bridge.client(), message.destination());
            return WideSend.ifWide(
                    routing(bridge.sender(), stamped, fansOut(message, arrival)),
                    copies -> appender.admit(copies, stamped.size(), null, false, true),
                    work);
        } catch (Refusal refusedWhenReceived) {
            return null;
        }
    }

    /** Whether a virtual topic or a composite of this broker copies that message to that queue. */
    public boolean isCopiedTo(Message message, Destination queue) {
        return rules.of(message.destination()).copies(message, queue);
    }

    public boolean canStoreFormatOf(Message message) {
        return capacity.canStoreFormatOf(message);
    }

    private boolean store(SessionContext bridge, Message message, Arrival arrival, @Nullable WideSend prepared)
            throws Refusal {
        int size = message.size();
        capacity.checkDiskHasRoomFor(size);
        capacity.checkCanStoreFormatOf(message);
        boolean fansOut = fansOut(message, arrival);
        MessageAppender.Origin by =
                new MessageAppender.Origin(bridge.actor(), Reason.REQUESTED, false, null, arrival.fanningOut(fansOut));
        if (arrival.seenAs() != null && state.seen().contains(arrival.seenAs(), null)) {
            appender.discard(message, by, Reason.DUPLICATE, 0, null);
            bridge.dependOnLog();
            return false;
        }
        List<MessageCopy> copies = prepared != null ? prepared.copies() : copiesOf(bridge.sender(), message, fansOut);
        Admission admission = prepared == null ? null : prepared.admission();
        admission = admission != null ? admission : appender.admit(copies, size, null, false, true);
        if (admission.obstacle() != null) {
            throw admission.obstacle().refusal(capacity, bridge.client(), message.destination());
        }
        if (copies.isEmpty()) {
            appender.discard(message, by, router.whyUnwanted(message), 0, null);
        }
        if (appender.store(admission, copies, by, null) || arrival.transfersId() != null) {
            bridge.dependOnLog();
        }
        return true;
    }

    /** This broker's mediations and forwarding hold for what comes in, but nothing is sent on to its home unasked. */
    private boolean isDivertedHere(Destination queue) {
        Dispatcher existing = dispatchers.existingQueue(queue);
        if ((existing != null && existing.takesSendsDirectly())
                || queue.isTemporary()
                || SystemQueues.includes(queue)) {
            return false;
        }
        RoutingRules.Rules its = rules.of(queue);
        boolean livesHere = its.homes().isEmpty() || its.homes().equals(List.of(rules.brokerName()));
        return queue.isComposite() || (its.divertsHere() && livesHere);
    }

    private boolean fansOut(Message message, Arrival arrival) {
        return message.destination().isTopic() ? arrival.fansOut() : isDivertedHere(message.destination());
    }

    private List<MessageCopy> copiesOf(Sender bridge, Message message, boolean fansOut) throws Refusal {
        Dispatcher queue = fansOut ? null : dispatchers.existingQueue(message.destination());
        if (queue == null
                || queue.backlog().kind() != BacklogKind.QUEUE
                || queue.destination().isWide()) {
            return routing(bridge, message, fansOut).finish();
        }
        resolver.checkMaySend(bridge.client(), message.destination());
        return List.of(new MessageCopy(message, List.of(queue)));
    }

    private Router.Routing routing(Sender bridge, Message message, boolean fansOut) throws Refusal {
        if (fansOut) {
            return router.begin(message, bridge);
        }
        Destination holder = message.destination();
        Destination destination = SystemQueues.homeOf(holder) == null ? holder : SystemQueues.governing(holder);
        Addresses.parts(destination);
        Addresses.checkNotReserved(destination);
        resolver.checkMaySend(bridge.client(), destination);
        RouteResolver.Stop stop = new RouteResolver.Stop(destination, holder, List.of(destination));
        return router.toStop(message.sentTo(destination), stop, bridge);
    }
}
