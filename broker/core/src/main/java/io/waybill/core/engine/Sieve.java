package io.waybill.core.engine;

import io.waybill.core.message.Message;
import io.waybill.core.port.Rights;
import io.waybill.core.port.Selector;
import io.waybill.core.state.Backlog;
import org.jspecify.annotations.Nullable;

/** Which messages one subscriber may be given: what its selector, its bridge's filters and its rights let through. */
final class Sieve {

    private final Client client;
    private final Subscription subscription;
    private final @Nullable Selector selector;
    private final @Nullable Selector demanded;
    private final @Nullable Selector ifBorrowed;
    private final boolean readsByPattern;

    Sieve(Client client, Subscription subscription, @Nullable Selector selector) {
        Demand demand = subscription.demand();
        this.client = client;
        this.subscription = subscription;
        this.selector = selector;
        this.demanded = demand == null ? null : demand.filter();
        this.ifBorrowed = demand == null ? null : demand.borrowedFilter();
        this.readsByPattern = Reach.isWide(subscription.destination());
    }

    boolean selects(Message message, int redeliveries) {
        return (selector == null || selector.matches(message, redeliveries)) && mayHave(message, redeliveries);
    }

    /** For a message that a backlog holds. */
    boolean selects(Backlog holder, long position, Message message) {
        int redeliveries = holder.entries().attempts(position).deliveries();
        return selects(message, redeliveries)
                && (ifBorrowed == null
                        || client.engine.state.receipts().at(holder.id(), position) == null
                        || ifBorrowed.matches(message, redeliveries));
    }

    /** All but the selector. A pattern's rights to queues are settled when it is seated. */
    boolean mayHave(Message message, int redeliveries) {
        return (demanded == null || demanded.matches(message, redeliveries))
                && (!readsByPattern
                        || !message.destination().isTopic()
                        || Access.mayRead(client, message.destination()));
    }

    /** A topic's messages are filtered as they are published, but not its history, nor while the subscriber is away. */
    boolean choosesAt(Dispatcher dispatcher) {
        if (!dispatcher.destination().isTopic()) {
            return selector != null || demanded != null || ifBorrowed != null;
        }
        boolean screened = demanded != null || (readsByPattern && client.info.rights() != Rights.ALL);
        boolean replayed = subscription.retroactive() || dispatcher.policy.retention() != null;
        return (replayed && (selector != null || screened)) || (screened && subscription.durableName() != null);
    }

    @Nullable
    String correlationId() {
        return selector == null ? null : selector.correlationId();
    }
}
