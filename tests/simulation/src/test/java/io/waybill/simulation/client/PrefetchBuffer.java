package io.waybill.simulation.client;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Message;
import io.waybill.core.record.Reason;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedConsumer;
import io.waybill.simulation.seed.CoverageEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** The client library's side of one subscriber: what it has prefetched, and what its application has in hand. */
final class PrefetchBuffer implements DeliveryListener {

    record Item(ExpectedCopy copy, Delivery delivery) {}

    final Subscriber subscriber;
    final ObservedConsumer consumer;
    final ArrayDeque<Item> prefetched = new ArrayDeque<>();
    /** Seen by the application and not settled, in the order of delivery. */
    final List<Item> inHand = new ArrayList<>();

    boolean pulling;

    private final ClientContext context;
    private final SimulatedConnection connection;

    PrefetchBuffer(
            ClientContext context, SimulatedConnection connection, ObservedBacklog backlog, Subscription subscription)
            throws Refusal {
        this.context = context;
        this.connection = connection;
        this.subscriber = connection.client.subscribe(subscription, this);
        this.consumer = context.history.subscribed(backlog, subscription, this::noticeEviction);
        connection.onAckTimeout = () -> {
            context.coverage.count(CoverageEvent.ACK_TIMEOUT);
            context.history.timedOut(consumer);
        };
    }

    static List<ExpectedCopy> copies(List<Item> items) {
        return items.stream().map(Item::copy).toList();
    }

    static List<Delivery> deliveries(List<Item> items) {
        return items.stream().map(Item::delivery).toList();
    }

    /** Returns whether the broker has taken everything back, so that whatever the application does now is too late. */
    boolean noticeEviction() {
        boolean evicted = connection.isEvicted();
        if (evicted) {
            context.history.disconnected(consumer);
        }
        return evicted;
    }

    @Override
    public void deliver(Delivery delivery, Message message) {
        Item item = new Item(context.history.delivered(consumer, delivery, message), delivery);
        count(item.copy(), delivery);
        connection.write(() -> {
            prefetched.addLast(item);
            pulling = false;
        });
    }

    @Override
    public void nothingPulled() {
        context.coverage.count(CoverageEvent.EMPTY_PULL);
        connection.write(() -> pulling = false);
    }

    private void count(ExpectedCopy copy, Delivery delivery) {
        context.coverage.count(delivery.redeliveries() > 0 ? CoverageEvent.REDELIVERY : CoverageEvent.DELIVERY);
        Reason death =
                delivery.deadLetter() == null ? null : delivery.deadLetter().reason();
        countIf(death == Reason.EXPIRED, CoverageEvent.EXPIRED);
        countIf(death == Reason.REJECTED, CoverageEvent.REJECTED);
        countIf(death == Reason.RETRIES_EXHAUSTED, CoverageEvent.RETRIES_EXHAUSTED);
        countIf(copy.redriven, CoverageEvent.REDRIVEN);
        countIf(
                !copy.failures.isEmpty() && copy.failures.get(0).at < context.history.startedAt(),
                CoverageEvent.RETRY_AFTER_RESTART);
        countIf(copy.lastSelector != null, CoverageEvent.SELECTED);
        countIf(
                copy.backlog.retroactive && copy.sent.wasConfirmedBefore(copy.backlog.askedForAt),
                CoverageEvent.REPLAYED);
        countIf(copy.backlog.kind == ObservedBacklog.Kind.TEMPORARY_QUEUE, CoverageEvent.TEMPORARY_DELIVERY);
    }

    private void countIf(boolean happened, CoverageEvent event) {
        if (happened) {
            context.coverage.count(event);
        }
    }
}
