package io.waybill.openwire.session;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.text.OneLine;
import io.waybill.openwire.codec.Command.ConsumerControl;
import io.waybill.openwire.codec.Command.ConsumerInfo;
import io.waybill.openwire.codec.Command.MessageAck;
import io.waybill.openwire.codec.Command.MessagePull;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.session.ConsumerEndpoint.Match;
import io.waybill.openwire.transport.OpenWireTransport;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection's consumers. Commands for one that is gone are normal after a close or a failover, and do nothing. */
final class OpenWireConsumers {

    private static final Logger LOG = LoggerFactory.getLogger(OpenWireConsumers.class);

    private static final int MAX_CONSUMERS = 50_000;

    private final Session client;
    private final OpenWireTransactions transactions;
    private final OpenWireTransport wire;
    private final DispatchIds ids;
    private final FailoverReplay replay;
    private final LostPrefetch lostPrefetch;
    private final Map<ConsumerId, ConsumerEndpoint> byId = new LinkedHashMap<>();

    /** Those that failover may have brought back from an earlier socket. */
    private final Map<ConsumerId, OpenWireConsumer> restored = new LinkedHashMap<>();

    private final boolean faultTolerant;
    private boolean rollbacksExcused;
    private boolean outOfStep;
    private boolean warnedOfMismatch;

    OpenWireConsumers(
            Session client,
            OpenWireTransactions transactions,
            OpenWireTransport wire,
            FailoverReplay replay,
            LostPrefetch lostPrefetch,
            DispatchIds ids,
            boolean faultTolerant) {
        this.replay = replay;
        this.faultTolerant = faultTolerant;
        this.ids = ids;
        this.lostPrefetch = lostPrefetch;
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

    private ConsumerEndpoint open(ConsumerInfo info) throws Refusal {
        Destination destination = info.destination();
        if (TemporaryAdvisories.serves(info)
                && byId.values().stream().noneMatch(TemporaryAdvisories.class::isInstance)) {
            // Any other consumer might be a new one, which has its prefetch even while those before it have none.
            if (info.prefetch() > 0) {
                lostPrefetch.nothingLost();
            }
            return new TemporaryAdvisories(client, info.id(), wire);
        }
        var dispatches = new DispatchSender(info.id(), destination, wire, ids);
        if (info.browser()) {
            return new OpenWireBrowser(client, info, dispatches);
        }
        DispatchPolicy policy = client.dispatchPolicyOf(destination);
        checkAcknowledgesInTime(info);
        var prefetch = new BrokerPrefetch(policy.consumers(), info, wire);
        var subscription = new Subscription(
                info.id().toString(),
                destination,
                info.subscriptionName(),
                info.selector(),
                prefetch.grant(Math.max(0, info.prefetch())),
                info.priority(),
                info.exclusive(),
                info.noLocal(),
                info.retroactive());
        Subscriber subscriber = client.subscribe(subscription, dispatches);
        var ranges = new AckRanges(
                subscriber,
                info.subscriptionName() != null,
                wire.format().maySortByPriority(),
                dispatches::hasMixedPriorities);
        if (destination.parts().stream().allMatch(Destination::isTopic) && info.subscriptionName() == null) {
            dispatches.mayAskForAcknowledgements(info.prefetch());
        }
        if (ids.mayBeRejected()) {
            subscriber.expectRejectedDuplicates();
        }
        var consumer = new OpenWireConsumer(subscriber, ranges, ids, prefetch, replay.isReconnect());
        if (replay.isUnderWay()) {
            restored.put(info.id(), consumer);
            if (info.prefetch() == 0 && wire.format().showsIdText()) {
                lostPrefetch.restoredWithoutPrefetch(info.id(), consumer, destination);
            }
        } else if (info.prefetch() == 0 && faultTolerant) {
            lostPrefetch.openedWithoutPrefetch(info.id());
        }
        return consumer;
    }

    /**
     * The Java client is told to acknowledge each message. The others would get one and then wait. A ConsumerControl is no
     * help: .NET ignores it, and C++ would acknowledge a message that its listener is still working on.
     */
    private void checkAcknowledgesInTime(ConsumerInfo info) throws Refusal {
        if (info.optimizedAcknowledge()
                && info.prefetch() > 1
                && !wire.format().showsIdText()
                && info.destination().parts().stream()
                        .anyMatch(part -> client.dispatchPolicyOf(part).ordering() == Ordering.STRICT)) {
            throw new Refusal(
                    Refusal.Kind.NOT_ALLOWED,
                    info.destination() + " has strict ordering, which waits for each acknowledgement."
                            + " Switch optimizeAcknowledge off for this consumer, or give it a prefetch of 1");
        }
    }

    Collection<ConsumerId> restored() {
        return restored.keySet();
    }

    /** The client uses transactions, and those of its consumers that it has restored must roll the first one back. */
    void excuseFirstRollbacks() {
        if (!rollbacksExcused) {
            rollbacksExcused = true;
            restored.values().forEach(OpenWireConsumer::excuseNextRollback);
        }
    }

    /**
     * Whether the client holds messages that it cannot acknowledge. It would retry them until it gave up on them, or has
     * forgotten some that are held for it, so it has to start afresh on a new socket. So has one that rejects a message whose
     * successors it already has.
     */
    boolean isOutOfStep() {
        return outOfStep || ids.hasRejectedLate();
    }

    void acknowledge(MessageAck ack) throws Refusal {
        // The other kinds take effect at once, and may well name a transaction that has ended.
        boolean settles = ack.kind() == MessageAck.Kind.STANDARD || ack.kind() == MessageAck.Kind.INDIVIDUAL;
        Transaction transaction = settles ? transactions.find(ack.transaction()) : null;
        ConsumerEndpoint consumer = byId.get(ack.consumer());
        Match match = consumer == null ? Match.STALE : consumer.acknowledge(ack, transaction);
        if (match == Match.EXACT) {
            transactions.replayed.acknowledged(settles ? ack.transaction() : null, ack.consumer());
        } else if (transaction != null && match == Match.AMBIGUOUS) {
            transaction.doom(
                    "its client has sorted its messages by priority, and does not say which it had. Repeat it");
        } else if (transaction != null) {
            transaction.doom("it acknowledges " + ack.count() + " messages up to " + ack.last()
                    + ", which are not those that its consumer holds. A client that reorders its messages, as by"
                    + " priority, needs jms.transactedIndividualAck=true");
            outOfStep |= match == Match.OUT_OF_STEP || (consumer != null && replay.isReconnect());
        } else if (match == Match.OUT_OF_STEP && ack.kind() != MessageAck.Kind.REDELIVERED) {
            outOfStep |= faultTolerant;
            warnOfMismatch(ack);
        }
    }

    private void warnOfMismatch(MessageAck ack) {
        if (!warnedOfMismatch && !faultTolerant) {
            warnedOfMismatch = true;
            LOG.warn(
                    "Consumer {} acknowledged {} messages in another order than they were sent to it. Those that it"
                            + " did not name may stay held, and use its prefetch, until it closes. The stock client"
                            + " reorders with alwaysSessionAsync=false, messagePrioritySupported or"
                            + " nonBlockingRedelivery; with those, acknowledge each message by itself",
                    OneLine.of(ack.consumer().toString()),
                    ack.count());
        }
    }

    void pull(MessagePull pull) {
        ConsumerEndpoint consumer = byId.get(pull.consumer());
        if (consumer != null) {
            if (lostPrefetch.forget(pull.consumer())) {
                consumer.setPrefetch(0);
            }
            consumer.pull(pull.timeoutMs());
        }
    }

    /** After a failover a consumer may come back with a prefetch of 0, and ask for its own once it is ready. */
    void setPrefetch(ConsumerControl control) {
        ConsumerEndpoint consumer = byId.get(control.consumer());
        if (consumer != null) {
            lostPrefetch.forget(control.consumer());
            lostPrefetch.nothingLost();
            consumer.setPrefetch(Math.max(0, control.prefetch()));
        }
    }

    void close(ConsumerId id, long lastDelivered) {
        forget(id);
        ConsumerEndpoint consumer = byId.remove(id);
        if (consumer != null) {
            consumer.close(lastDelivered, false);
        }
    }

    private void forget(ConsumerId id) {
        restored.remove(id);
        lostPrefetch.closed(id);
    }

    /** For a session or a connection, which reports only the largest {@code lastDelivered} among its consumers. */
    void closeAll(Predicate<ConsumerId> which, long lastDelivered) {
        List<ConsumerEndpoint> closing =
                byId.keySet().stream().filter(which).map(byId::get).toList();
        byId.keySet().stream().filter(which).forEach(this::forget);
        byId.keySet().removeIf(which);
        // A browser's position counts in that value, but the connection's own advisory consumer has none.
        boolean shared = closing.stream()
                        .filter(each -> !(each instanceof TemporaryAdvisories))
                        .count()
                > 1;
        closing.forEach(consumer -> consumer.close(lastDelivered, shared));
    }
}
