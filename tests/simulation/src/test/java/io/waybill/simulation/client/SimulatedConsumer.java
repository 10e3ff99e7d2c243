package io.waybill.simulation.client;

import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Subscriber;
import io.waybill.core.record.Reason;
import io.waybill.simulation.client.PrefetchBuffer.Item;
import io.waybill.simulation.history.MessageCopy;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedRejection;
import io.waybill.simulation.seed.SeededRandom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Takes messages and acknowledges them in any order. It also rejects them, crashes on them, and comes and goes. */
public class SimulatedConsumer extends SimulatedClient {

    /** Null while it is not subscribed. */
    PrefetchBuffer feed;

    private final ConsumerSource source;
    private final int prefetch;
    private final int oddsOfClose;
    private final int oddsOfReject;
    private final int oddsOfSettling;
    private final boolean crashesOnPoison;
    private int subscriptions;
    private int unanswered;

    public SimulatedConsumer(ClientContext world, String name, ConsumerSource source) {
        super(world, name);
        this.source = source;
        this.prefetch = chance.among(0, 1, 1, 3, 10, 1000);
        this.oddsOfClose = chance.among(SeededRandom.NEVER, 20, 200);
        this.oddsOfReject = chance.among(SeededRandom.NEVER, 5, 30);
        this.oddsOfSettling = chance.among(1, 1, 4);
        this.crashesOnPoison = chance.oneIn(2);
    }

    @Override
    void act() {
        if (feed == null) {
            subscribe();
        } else if (world.mishap(oddsOfClose)) {
            leave();
        } else {
            for (int burst = chance.among(1, 2, 6); burst > 0 && feed != null; burst--) {
                take();
                if (feed != null && !feed.inHand.isEmpty() && chance.oneIn(oddsOfSettling)) {
                    settle();
                }
            }
        }
    }

    private void subscribe() {
        try {
            ObservedBacklog inbox = source.choose(this);
            feed = new PrefetchBuffer(
                    world, socket, inbox, source.subscription(name + "/" + ++subscriptions, prefetch));
            source.subscribed(this);
        } catch (Refusal refusal) {
            expectEviction(refusal);
        }
    }

    private void take() {
        Item item = feed.prefetched.pollFirst();
        if (item == null) {
            if (prefetch == 0 && !feed.pulling) {
                feed.pulling = true;
                feed.subscriber.pull(chance.oneIn(3) ? Subscriber.WAIT_FOREVER : chance.among(0, 100));
            }
            return;
        }
        feed.inHand.add(item);
        if (crashesOnPoison && isPoison(item)) {
            breakConnection();
        } else if (chance.oneIn(4)) {
            feed.subscriber.received(item.delivery());
        }
    }

    private void settle() {
        Item one = chance.oneIn(4) ? chance.pick(feed.inHand) : feed.inHand.get(0);
        List<Item> items = chance.oneIn(3) ? List.copyOf(feed.inHand) : List.of(one);
        if (world.mishap(40)) {
            feed.subscriber.retriedLocally(PrefetchBuffer.deliveries(items));
            return;
        }
        feed.inHand.removeAll(items);
        boolean rejects = world.mishap(oddsOfReject) || items.stream().anyMatch(this::isPoison);
        if (rejects && feed.seat.inbox.kind != ObservedBacklog.Kind.DEAD_LETTERS) {
            reject(items);
        } else {
            acknowledge(items);
        }
    }

    void acknowledge(List<Item> items) {
        Runnable confirmed = reportSettling(items, true);
        feed.subscriber.acknowledge(PrefetchBuffer.deliveries(items), null);
        sometimesAsk(confirmed);
    }

    private void reject(List<Item> items) {
        Runnable confirmed =
                feed.seat.inbox.policy.failures().retry() == null ? reportSettling(items, false) : reportFailing(items);
        feed.subscriber.reject(PrefetchBuffer.deliveries(items), Reason.REJECTED, "it cannot be handled");
        sometimesAsk(confirmed);
    }

    /** Returns what to report if the broker confirms it. */
    private Runnable reportSettling(List<Item> items, boolean consumed) {
        if (!feed.noticeEviction()) {
            items.forEach(item -> history.settling(item.copy(), consumed));
        }
        return () -> items.forEach(item -> history.settled(item.copy()));
    }

    private Runnable reportFailing(List<Item> items) {
        List<ObservedRejection> failures = new ArrayList<>();
        if (!feed.noticeEviction()) {
            items.forEach(item -> failures.add(history.failing(item.copy(), items.size() == 1)));
        }
        return () -> failures.forEach(failure -> failure.confirmedAt = history.now());
    }

    private void sometimesAsk(Runnable confirmed) {
        if (chance.oneIn(2)) {
            SimulatedConnection askedOn = socket;
            unanswered++;
            askedOn.client.answer(refusal -> {
                confirmed.run();
                askedOn.write(() -> unanswered--);
            });
        }
    }

    private boolean isPoison(Item item) {
        return !world.calm
                && MessageGenerator.POISON.equals(item.copy().letter.message.correlationId())
                && item.delivery().deadLetter() == null;
    }

    private void leave() {
        if (feed.noticeEviction() || chance.oneIn(4)) {
            closeConnection();
            return;
        }
        List<Item> seen = feed.inHand;
        Item lastSeen = seen.stream()
                .max(Comparator.comparingLong(item -> item.copy().lastDeliveredAt))
                .orElse(null);
        history.closed(feed.seat, PrefetchBuffer.copies(seen), inTransaction());
        feed.subscriber.close(lastSeen == null ? null : lastSeen.delivery());
        source.left();
        feed = null;
    }

    /** What an open transaction has acknowledged. */
    List<MessageCopy> inTransaction() {
        return List.of();
    }

    @Override
    void disconnected() {
        if (feed != null) {
            history.disconnected(feed.seat);
            source.left();
        }
        feed = null;
        unanswered = 0;
    }

    @Override
    public boolean isDone() {
        return feed != null && !socket.isEvicted() && feed.inHand.isEmpty() && unanswered == 0;
    }
}
