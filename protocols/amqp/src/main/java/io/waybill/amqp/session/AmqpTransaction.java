package io.waybill.amqp.session;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Outcome;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.jspecify.annotations.Nullable;

/** One transaction. The engine holds its sends and what it accepts, and other outcomes wait here for the commit. */
final class AmqpTransaction {

    /** So that a rejection takes about as much of the heap as the engine counts for its delivery. */
    private static final int MAX_CAUSE_CHARS = 256;

    private record Decision(
            List<SentDelivery> deliveries,
            Outcome outcome,
            @Nullable String cause) {}

    private record Group(ConsumerLink link, int hash) {}

    final Binary id;
    final Transaction inEngine;
    final CoordinatorLink coordinator;

    /** The answer to each of its sends. */
    final TransactionalState accepted;

    private final List<Decision> decisions = new ArrayList<>();

    AmqpTransaction(Binary id, Transaction inEngine, CoordinatorLink coordinator) {
        this.id = id;
        this.inEngine = inEngine;
        this.coordinator = coordinator;
        accepted = new TransactionalState().setTxnId(id).setOutcome(Accepted.getInstance());
    }

    void add(List<SentDelivery> deliveries, Outcome outcome) {
        if (deliveries.isEmpty()) {
            return;
        }
        deliveries.forEach(each -> each.inTransaction = true);
        String cause = Outcomes.cause(outcome);
        decisions.add(new Decision(
                deliveries,
                Outcomes.plain(outcome),
                cause == null ? null : cause.substring(0, Math.min(cause.length(), MAX_CAUSE_CHARS))));
        if (outcome instanceof Accepted) {
            SentDelivery.byLink(deliveries, (link, run) -> link.accept(run, inEngine));
        }
    }

    /** The other outcomes go first, so that the commit's answer covers them. */
    void commit(Reply reply) {
        for (Decision decision : decisions) {
            if (!(decision.outcome() instanceof Accepted) && !inEngine.isDoomed()) {
                SentDelivery.byLink(
                        decision.deliveries(), (link, run) -> link.apply(run, decision.outcome(), decision.cause()));
            }
        }
        inEngine.commit(reply);
    }

    void committed() {
        for (Decision decision : decisions) {
            for (SentDelivery each : decision.deliveries()) {
                each.link.session.unsettled.settle(each, decision.outcome());
            }
        }
    }

    void rollBack() {
        inEngine.rollBack();
        rolledBack();
    }

    /** Whether its client holds a message that would overtake one of its group that a rollback sends again. */
    boolean hasSuccessors() {
        Map<Group, Delivery> lastOfEach = new HashMap<>();
        for (Decision decision : decisions) {
            decision.deliveries().stream()
                    .filter(each -> each.settled)
                    .forEach(each -> lastOfEach.put(new Group(each.link, each.groupHash), each.delivery));
        }
        return lastOfEach.values().stream().anyMatch(last -> last.isHeld() && last.hasSuccessors());
    }

    /** The client has forgotten what it settled, so that is sent again. The rest stays with it. */
    void rolledBack() {
        List<SentDelivery> all =
                decisions.stream().flatMap(each -> each.deliveries().stream()).toList();
        all.forEach(each -> each.inTransaction = false);
        SentDelivery.byLink(
                all.stream().filter(each -> each.settled).toList(),
                (link, run) -> link.redeliver(run, "Its transaction was rolled back"));
    }
}
