package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.record.Arrival;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Tie;
import io.waybill.core.state.Ties;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Lends messages to other brokers, and takes in theirs. */
final class Accounts {

    Outages outages = (backlog, account) -> null;

    private final Engine engine;
    private final Map<String, Account> byId = new HashMap<>();

    Accounts(Engine engine) {
        this.engine = engine;
    }

    void adoptRecovered() {
        Ties loans = engine.state.loans();
        for (String account : loans.accounts()) {
            for (Tie tie : loans.of(account)) {
                Dispatcher queue = engine.dispatchers.of(engine.state.backlogs().get(tie.backlog()));
                of(account).open(tie, Reservation.recovered(queue, tie.position()));
            }
        }
        engine.state.receipts().observe(receipt -> of(receipt.account()).left(receipt));
    }

    Account of(String id) {
        return byId.computeIfAbsent(id, unused -> new Account(engine, id));
    }

    /** Those with a loan or a receipt. */
    Set<String> inUse() {
        Set<String> ids = new LinkedHashSet<>(engine.state.loans().accounts());
        ids.addAll(engine.state.receipts().accounts());
        return ids;
    }

    /** They are all from one queue, and their subscriber is about to let go of them. */
    List<Loan> lend(List<Delivery> deliveries, Demand demand, long actor) {
        Dispatcher queue = deliveries.get(0).dispatcher;
        List<Loan> loans = new ArrayList<>(deliveries.size());
        for (int from = 0; from < deliveries.size(); from += Change.Lent.MAX_ENTRIES) {
            List<Delivery> some = deliveries.subList(from, Math.min(deliveries.size(), from + Change.Lent.MAX_ENTRIES));
            engine.journal.write(
                    actor, Reason.FORWARDED, new Change.Lent(demand.account(), demand.peerName(), queue.refs(some)));
            for (Delivery delivery : some) {
                Tie tie = Objects.requireNonNull(engine.state.loans().at(queue.backlog.id(), delivery.position));
                loans.add(of(demand.account()).open(tie, new Reservation(queue, delivery.position, delivery.group)));
            }
        }
        return loans;
    }

    /** Returns false for a duplicate. A refusal records nothing, since the bridge keeps the message and tries again. */
    boolean relay(Client bridge, Message message, Arrival arrival) throws Refusal {
        int size = message.size();
        engine.capacity.checkDiskHasRoomFor(size);
        Destination destination = message.destination();
        boolean fansOut = destination.isTopic() ? arrival.fansOut() : isDivertedHere(destination);
        Depot.Consignor by =
                new Depot.Consignor(bridge.actor, Reason.REQUESTED, false, null, arrival.fanningOut(fansOut));
        if (arrival.seenAs() != null && engine.state.seen().contains(arrival.seenAs(), null)) {
            engine.depot.discard(message, by, Reason.DUPLICATE, 0, null);
            bridge.dependOnLog();
            return false;
        }
        List<Copy> copies = fansOut ? engine.router.route(message, bridge) : exactly(bridge, message);
        Admission admission = Admission.of(engine, copies, size, null, false, true);
        if (admission.obstacle() != null) {
            throw admission.obstacle().refusal(bridge, message.destination());
        }
        if (copies.isEmpty()) {
            engine.depot.discard(message, by, engine.router.whyUnwanted(message), 0, null);
        }
        if (admission.store(engine.depot, copies, by, null) || arrival.account() != null) {
            bridge.dependOnLog();
        }
        return true;
    }

    /** This broker's mediations and forwarding hold for what comes in, but nothing is sent on to its home unasked. */
    private boolean isDivertedHere(Destination queue) {
        Dispatcher existing = engine.dispatchers.existingQueue(queue);
        if ((existing != null && existing.takesSendsDirectly())
                || queue.isTemporary()
                || SystemQueues.includes(queue)) {
            return false;
        }
        Routes.Rules rules = engine.routes.of(queue);
        return queue.isComposite() || (rules.diverts() && rules.home() == null);
    }

    private List<Copy> exactly(Client bridge, Message message) throws Refusal {
        Destination holder = message.destination();
        Destination destination = SystemQueues.homeOf(holder) == null ? holder : SystemQueues.governing(holder);
        Addresses.parts(destination);
        Addresses.checkNotReserved(destination);
        engine.temporaries.checkExists(destination);
        Access.checkMaySend(bridge, destination, destination, true);
        Itinerary.Stop stop = new Itinerary.Stop(destination, holder, List.of(destination));
        return engine.router.copies(message.sentTo(destination), null, List.of(stop), bridge);
    }
}
