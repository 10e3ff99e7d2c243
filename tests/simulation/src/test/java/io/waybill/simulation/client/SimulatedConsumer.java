package io.waybill.simulation.client;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.record.Reason;
import io.waybill.simulation.client.PrefetchBuffer.Item;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedRejection;
import io.waybill.simulation.seed.SeededRandom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Takes messages and acknowledges them in any order. It also rejects them, crashes on them, and comes and goes. */
public class SimulatedConsumer extends SimulatedClient {

    /** Null while it is not subscribed. */
    PrefetchBuffer buffer;

    private final ConsumerSource source;
    private final int prefetch;
    private final int oddsOfClose;
    private final int oddsOfReject;
    private final int oddsOfSettling;
    private final boolean crashesOnPoison;
    private int subscriptions;
    private int unanswered;

    public SimulatedConsumer(ClientContext context, String name, ConsumerSource source) {
        super(context, name);
        this.source = source;
        this.prefetch = random.among(0, 1, 1, 3, 10, 1000);
        this.oddsOfClose = random.among(SeededRandom.NEVER, 20, 200);
        this.oddsOfReject = random.among(SeededRandom.NEVER, 5, 30);
        this.oddsOfSettling = random.among(1, 1, 4);
        this.crashesOnPoison = random.oneIn(2);
    }

    @Override
    void act() {
        if (buffer == null) {
            subscribe();
        } else if (context.mishap(oddsOfClose)) {
            leave();
        } else {
            for (int burst = random.among(1, 2, 6); burst > 0 && buffer != null; burst--) {
                take();
                if (buffer != null && !buffer.inHand.isEmpty() && random.oneIn(oddsOfSettling)) {
                    settle();
                }
            }
        }
    }

    private void subscribe() {
        try {
            ObservedBacklog backlog = source.choose(this);
            buffer = new PrefetchBuffer(
                    context, connection, backlog, source.subscription(name + "/" + ++subscriptions, prefetch));
            source.subscribed(this);
        } catch (Refusal refusal) {
            expectEviction(refusal);
        }
    }

    private void take() {
        Item item = buffer.prefetched.pollFirst();
        if (item == null) {
            if (prefetch == 0 && !buffer.pulling) {
                buffer.pulling = true;
                buffer.subscriber.pull(random.oneIn(3) ? Subscriber.WAIT_FOREVER : random.among(0, 100));
            }
            return;
        }
        buffer.inHand.add(item);
        if (crashesOnPoison && isPoison(item)) {
            breakConnection();
        } else if (random.oneIn(4)) {
            buffer.subscriber.received(item.delivery());
        }
    }

    private void settle() {
        Item one = random.oneIn(4) ? random.pick(buffer.inHand) : buffer.inHand.get(0);
        List<Item> items = random.oneIn(3) ? List.copyOf(buffer.inHand) : List.of(one);
        if (context.mishap(40)) {
            buffer.subscriber.retriedLocally(PrefetchBuffer.deliveries(items));
            return;
        }
        buffer.inHand.removeAll(items);
        boolean rejects = context.mishap(oddsOfReject) || items.stream().anyMatch(this::isPoison);
        if (rejects && buffer.consumer.backlog.kind != ObservedBacklog.Kind.DEAD_LETTERS) {
            reject(items);
        } else {
            acknowledge(items);
        }
    }

    void acknowledge(List<Item> items) {
        Runnable confirmed = reportSettling(items, true);
        buffer.subscriber.acknowledge(PrefetchBuffer.deliveries(items), null);
        sometimesAsk(confirmed);
    }

    private void reject(List<Item> items) {
        Runnable confirmed = buffer.consumer.backlog.policy.failures().retry() == null
                ? reportSettling(items, false)
                : reportFailing(items);
        buffer.subscriber.reject(PrefetchBuffer.deliveries(items), Reason.REJECTED, "it cannot be handled");
        sometimesAsk(confirmed);
    }

    /** Returns what to report if the broker confirms it. */
    private Runnable reportSettling(List<Item> items, boolean consumed) {
        if (!buffer.noticeEviction()) {
            items.forEach(item -> history.settling(item.copy(), consumed));
        }
        return () -> items.forEach(item -> history.settled(item.copy()));
    }

    private Runnable reportFailing(List<Item> items) {
        List<ObservedRejection> failures = new ArrayList<>();
        if (!buffer.noticeEviction()) {
            items.forEach(item -> failures.add(history.failing(item.copy(), items.size() == 1)));
        }
        return () -> failures.forEach(failure -> failure.confirmedAt = history.now());
    }

    private void sometimesAsk(Runnable confirmed) {
        if (random.oneIn(2)) {
            SimulatedConnection askedOn = connection;
            unanswered++;
            askedOn.client.answer(refusal -> {
                confirmed.run();
                askedOn.write(() -> unanswered--);
            });
        }
    }

    private boolean isPoison(Item item) {
        return !context.calm
                && MessageGenerator.POISON.equals(item.copy().sent.message.correlationId())
                && item.delivery().deadLetter() == null;
    }

    private void leave() {
        if (buffer.noticeEviction() || random.oneIn(4)) {
            closeConnection();
            return;
        }
        List<Item> seen = buffer.inHand;
        Item lastSeen = seen.stream()
                .max(Comparator.comparingLong(item -> item.copy().lastDeliveredAt))
                .orElse(null);
        history.closed(buffer.consumer, PrefetchBuffer.copies(seen), inTransaction());
        buffer.subscriber.close(lastSeen == null ? null : lastSeen.delivery());
        source.left();
        buffer = null;
    }

    /** What an open transaction has acknowledged. */
    List<ExpectedCopy> inTransaction() {
        return List.of();
    }

    @Override
    void disconnected() {
        if (buffer != null) {
            history.disconnected(buffer.consumer);
            source.left();
        }
        buffer = null;
        unanswered = 0;
    }

    @Override
    public boolean isDone() {
        return buffer != null && !connection.isEvicted() && buffer.inHand.isEmpty() && unanswered == 0;
    }
}
