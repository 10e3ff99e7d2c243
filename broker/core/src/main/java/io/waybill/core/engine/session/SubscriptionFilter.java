package io.waybill.core.engine.session;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Demand;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.queue.ConsumerFilter;
import io.waybill.core.engine.routing.Access;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.port.GroupSelector;
import io.waybill.core.port.Rights;
import io.waybill.core.port.Selector;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.TransferTable;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Which messages one subscriber may be given: what its selector, its bridge's filters and its rights let through. */
final class SubscriptionFilter implements ConsumerFilter {

    private final ClientInfo client;
    private final TransferTable inbound;
    private final Subscription subscription;
    private final @Nullable Selector selector;
    private final @Nullable Selector demanded;
    private final @Nullable Selector ifInbound;
    private final boolean readsByPattern;

    SubscriptionFilter(
            ClientInfo client, Subscription subscription, @Nullable Selector selector, TransferTable inbound) {
        this.inbound = inbound;
        Demand demand = subscription.demand();
        this.client = client;
        this.subscription = subscription;
        this.selector = selector;
        this.demanded = demand == null ? null : demand.filter();
        this.ifInbound = demand == null ? null : demand.inboundFilter();
        this.readsByPattern = subscription.destination().isWide();
    }

    @Override
    public boolean selects(Message message, int redeliveries) {
        return (selector == null || selector.matches(message, redeliveries)) && mayHave(message, redeliveries);
    }

    @Override
    public boolean selects(Backlog holder, long position, Message message) {
        int redeliveries = holder.entries().attempts(position).deliveries();
        return selects(message, redeliveries)
                && (ifInbound == null
                        || inbound.at(holder.id(), position) == null
                        || ifInbound.matches(message, redeliveries));
    }

    /** A pattern's rights to queues are settled when it joins them. */
    @Override
    public boolean mayHave(Message message, int redeliveries) {
        return (demanded == null || demanded.matches(message, redeliveries))
                && (!readsByPattern
                        || !message.destination().isTopic()
                        || Access.mayRead(client, message.destination()));
    }

    /** A topic's messages are filtered as they are published, but not its history, nor while the subscriber is away. */
    @Override
    public boolean choosesAt(Destination destination, DestinationPolicy policy) {
        if (!destination.isTopic()) {
            return selector != null || demanded != null || ifInbound != null;
        }
        boolean screened = demanded != null || (readsByPattern && client.rights() != Rights.ALL);
        boolean replayed = subscription.retroactive() || policy.retention() != null;
        return (replayed && (selector != null || screened)) || (screened && subscription.outlivesConsumer());
    }

    @Override
    public @Nullable LongPredicate groupsAt(Destination destination) {
        return demanded instanceof GroupSelector byGroup
                        && selector == null
                        && ifInbound == null
                        && !destination.isTopic()
                ? byGroup.groupsAt(destination)
                : null;
    }

    @Override
    public @Nullable String correlationId() {
        return selector == null ? null : selector.correlationId();
    }
}
