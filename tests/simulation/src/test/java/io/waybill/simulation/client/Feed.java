package io.waybill.simulation.client;

import io.waybill.core.engine.Delivery;
import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Subscriber;
import io.waybill.core.engine.SubscriberLink;
import io.waybill.core.engine.Subscription;
import io.waybill.core.message.Message;
import io.waybill.core.record.Reason;
import io.waybill.simulation.chance.Event;
import io.waybill.simulation.history.Copy;
import io.waybill.simulation.history.Inbox;
import io.waybill.simulation.history.Seat;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** The client library's side of one subscriber: what it has prefetched, and what its application has in hand. */
final class Feed implements SubscriberLink {

    record Item(Copy copy, Delivery delivery) {}

    final Subscriber subscriber;
    final Seat seat;
    final ArrayDeque<Item> prefetched = new ArrayDeque<>();
    /** Seen by the application and not settled, in the order of delivery. */
    final List<Item> inHand = new ArrayList<>();

    boolean pulling;

    private final World world;
    private final Socket socket;

    Feed(World world, Socket socket, Inbox inbox, Subscription subscription) throws Refusal {
        this.world = world;
        this.socket = socket;
        this.subscriber = socket.client.subscribe(subscription, this);
        this.seat = world.history.subscribed(inbox, subscription, this::noticeEviction);
        socket.onAckTimeout = () -> {
            world.tally.count(Event.ACK_TIMEOUT);
            world.history.timedOut(seat);
        };
    }

    static List<Copy> copies(List<Item> items) {
        return items.stream().map(Item::copy).toList();
    }

    static List<Delivery> deliveries(List<Item> items) {
        return items.stream().map(Item::delivery).toList();
    }

    /** Returns whether the broker has taken everything back, so that whatever the application does now is too late. */
    boolean noticeEviction() {
        boolean evicted = socket.isEvicted();
        if (evicted) {
            world.history.disconnected(seat);
        }
        return evicted;
    }

    @Override
    public void deliver(Delivery delivery, Message message) {
        Item item = new Item(world.history.delivered(seat, delivery, message), delivery);
        count(item.copy(), delivery);
        socket.write(() -> {
            prefetched.addLast(item);
            pulling = false;
        });
    }

    @Override
    public void nothingPulled() {
        world.tally.count(Event.EMPTY_PULL);
        socket.write(() -> pulling = false);
    }

    private void count(Copy copy, Delivery delivery) {
        world.tally.count(delivery.redeliveries() > 0 ? Event.REDELIVERY : Event.DELIVERY);
        Reason death =
                delivery.deadLetter() == null ? null : delivery.deadLetter().reason();
        countIf(death == Reason.EXPIRED, Event.EXPIRED);
        countIf(death == Reason.REJECTED, Event.REJECTED);
        countIf(death == Reason.RETRIES_EXHAUSTED, Event.RETRIES_EXHAUSTED);
        countIf(copy.redriven, Event.REDRIVEN);
        countIf(
                !copy.failures.isEmpty() && copy.failures.get(0).at < world.history.startedAt(),
                Event.RETRY_AFTER_RESTART);
        countIf(copy.lastSelector != null, Event.SELECTED);
        countIf(copy.inbox.retroactive && copy.letter.wasConfirmedBefore(copy.inbox.askedForAt), Event.REPLAYED);
        countIf(copy.inbox.kind == Inbox.Kind.TEMPORARY_QUEUE, Event.TEMPORARY_DELIVERY);
    }

    private void countIf(boolean happened, Event event) {
        if (happened) {
            world.tally.count(event);
        }
    }
}
