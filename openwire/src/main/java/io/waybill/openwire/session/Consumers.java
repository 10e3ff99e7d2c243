package io.waybill.openwire.session;

import io.waybill.core.engine.Client;
import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Subscription;
import io.waybill.core.engine.Transaction;
import io.waybill.core.message.Destination;
import io.waybill.openwire.codec.Command.ConsumerControl;
import io.waybill.openwire.codec.Command.ConsumerInfo;
import io.waybill.openwire.codec.Command.MessageAck;
import io.waybill.openwire.codec.Command.MessagePull;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.transport.Wire;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection's consumers. Commands for one that is gone are normal after a close or a failover, and do nothing. */
final class Consumers {

    private static final Logger LOG = LoggerFactory.getLogger(Consumers.class);

    private static final int MAX_CONSUMERS = 50_000;

    private final Client client;
    private final Transactions transactions;
    private final Wire wire;
    private final Map<ConsumerId, Recipient> byId = new LinkedHashMap<>();

    Consumers(Client client, Transactions transactions, Wire wire) {
        this.client = client;
        this.transactions = transactions;
        this.wire = wire;
    }

    /** Failover can send the same ConsumerInfo twice, and the second changes nothing. */
    void add(ConsumerInfo info) throws Refusal {
        if (byId.containsKey(info.id())) {
            return;
        }
        if (byId.size() >= MAX_CONSUMERS) {
            throw new Refusal(Refusal.Kind.NO_ROOM, "A connection may have at most " + MAX_CONSUMERS + " consumers");
        }
        byId.put(info.id(), open(info));
    }

    private Recipient open(ConsumerInfo info) throws Refusal {
        Destination destination = info.destination();
        if (TemporaryAdvisories.serves(info)
                && byId.values().stream().noneMatch(TemporaryAdvisories.class::isInstance)) {
            return new TemporaryAdvisories(client, info.id(), wire);
        }
        var dispatches = new Dispatches(info.id(), destination, wire);
        if (info.browser()) {
            return new Browse(client, info, dispatches);
        }
        var subscription = new Subscription(
                info.id().toString(),
                destination,
                info.subscriptionName(),
                info.selector(),
                Math.max(0, info.prefetch()),
                info.priority(),
                info.exclusive(),
                info.noLocal(),
                info.retroactive());
        return new Consumer(client.subscribe(subscription, dispatches));
    }

    void acknowledge(MessageAck ack) throws Refusal {
        // The other kinds take effect at once, and may well name a transaction that has ended.
        boolean settles = ack.kind() == MessageAck.Kind.STANDARD || ack.kind() == MessageAck.Kind.INDIVIDUAL;
        Transaction transaction = settles ? transactions.find(ack.transaction()) : null;
        Recipient consumer = byId.get(ack.consumer());
        if (consumer != null && consumer.acknowledge(ack, transaction)) {
            return;
        }
        if (transaction != null) {
            transaction.doom("it acknowledges messages up to " + ack.last() + " that its consumer does not hold");
        }
        LOG.debug(
                "A {} acknowledgement from {} does not match what its consumer holds",
                ack.kind(),
                wire.remoteAddress());
    }

    void pull(MessagePull pull) {
        Recipient consumer = byId.get(pull.consumer());
        if (consumer != null) {
            consumer.pull(pull.timeoutMs());
        }
    }

    /** After a failover a consumer may come back with a prefetch of 0, and ask for its own once it is ready. */
    void setPrefetch(ConsumerControl control) {
        Recipient consumer = byId.get(control.consumer());
        if (consumer != null) {
            consumer.setPrefetch(Math.max(0, control.prefetch()));
        }
    }

    void close(ConsumerId id, long lastDelivered) {
        Recipient consumer = byId.remove(id);
        if (consumer != null) {
            consumer.close(lastDelivered, false);
        }
    }

    /** For a session or a connection, which reports only the largest {@code lastDelivered} among its consumers. */
    void closeAll(Predicate<ConsumerId> which, long lastDelivered) {
        List<Recipient> closing =
                byId.keySet().stream().filter(which).map(byId::get).toList();
        byId.keySet().removeIf(which);
        // A browser's position counts in that value, but the connection's own advisory consumer has none.
        boolean shared = closing.stream()
                        .filter(each -> !(each instanceof TemporaryAdvisories))
                        .count()
                > 1;
        closing.forEach(consumer -> consumer.close(lastDelivered, shared));
    }
}
