package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.port.Selector;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One connection, as the engine sees it. Its replies and deliveries leave in the order in which they were decided, so
 * the answer to a subscribe precedes its messages. Only a send or commit that waits for room is overtaken.
 */
public final class Client {

    /** How much may wait behind blocked sends before the connection is no longer read. */
    private static final long MAX_PILED_UP_BYTES = 2 << 20;

    static final int MAX_OPEN_TRANSACTIONS = 10_000;

    /** Why its sends wait, and since when. */
    record Blockage(Destination destination, String why, long sinceMs) {}

    final Engine engine;
    final ClientInfo info;
    final long actor;
    final Outbox outbox;
    final long connectedAtMs;

    private final ClientLink link;
    private final List<Subscriber> subscribers = new ArrayList<>();
    private final List<Browser> browsers = new ArrayList<>();
    private final Set<Transaction> transactions = new LinkedHashSet<>();
    private final BlockedRequests blocked = new BlockedRequests();
    private @Nullable Blockage blockage;
    private long sent;
    private long lastHardRecord;
    private boolean open = true;
    private boolean outranLog;
    private boolean reading = true;

    Client(Engine engine, ClientInfo info, ClientLink link, long actor) {
        this.engine = engine;
        this.info = info;
        this.link = link;
        this.actor = actor;
        this.connectedAtMs = engine.clock.wallMs();
        this.outbox = new Outbox(engine.gate, link, this::wakeSubscribers);
    }

    /** Answers with success once everything that this client has changed so far is safe. */
    public void answer(Reply reply) {
        outbox.add(new Effect.Answer(lastHardRecord, reply, null));
    }

    /** Answers with a refusal, in its turn. */
    public void refuse(Reply reply, Refusal refusal) {
        outbox.add(new Effect.Answer(0, reply, refusal));
    }

    /** A message that was accepted before is confirmed again and not stored again. */
    public void send(Message message, @Nullable Transaction transaction, Confirm confirm, Reply reply) {
        if (!open) {
            refuse(reply, closed());
            return;
        }
        sent++;
        Intake intake = new Intake(this, message, transaction, confirm, reply);
        if (transaction == null) {
            admit(
                    message.destination(),
                    new BlockedRequests.Request(message.size(), confirm != Confirm.WHEN_SAFE, intake));
        } else {
            intake.run(false);
        }
        if (engine.journal.isBehind() && !outranLog) {
            outranLog = true;
            engine.clients.throttle(this);
        }
    }

    public Transaction begin() throws Refusal {
        requireOpen();
        if (transactions.size() >= MAX_OPEN_TRANSACTIONS) {
            throw new Refusal(
                    Refusal.Kind.NO_ROOM,
                    "A connection may have at most " + MAX_OPEN_TRANSACTIONS + " open transactions");
        }
        Transaction transaction = new Transaction(this);
        transactions.add(transaction);
        return transaction;
    }

    public Subscriber subscribe(Subscription subscription, SubscriberLink subscriberLink) throws Refusal {
        requireOpen();
        Selector selector = engine.dispatchers.compile(subscription.selector());
        long before = engine.journal.lastSequence();
        Dispatcher dispatcher = engine.subscriptions.open(this, subscription, selector != null);
        // An existing durable subscription may have been made a moment ago, on a connection that broke.
        boolean created = engine.journal.lastSequence() != before;
        if ((created || subscription.durableName() != null)
                && dispatcher.backlog.definition().isDurable()) {
            dependOnLog();
        }
        Change joined = new Change.ActorJoined(
                subscription.consumerId(), subscription.destination().toString(), null);
        long consumer = engine.journal.write(actor, Reason.REQUESTED, joined).sequence();
        Subscriber subscriber = new Subscriber(this, dispatcher, subscription, selector, subscriberLink, consumer);
        subscribers.add(subscriber);
        dispatcher.join(subscriber);
        return subscriber;
    }

    /** Shows what a queue holds now, messages that are out included, as far as the credit reaches. */
    public Browser browse(Destination queue, @Nullable String selector, int credit, BrowserLink browserLink)
            throws Refusal {
        requireOpen();
        Addresses.checkSubscribable(queue);
        engine.temporaries.checkOwned(queue, this);
        if (queue.isTopic()) {
            throw new Refusal(Refusal.Kind.INVALID_DESTINATION, "Only a queue can be browsed: " + queue);
        }
        Selector compiled = engine.dispatchers.compile(selector);
        Browser browser = new Browser(this, engine.dispatchers.queue(queue, actor).backlog, compiled, browserLink);
        browsers.add(browser);
        browser.grant(credit);
        return browser;
    }

    /** It lasts until this client deletes it or ends, and only this client may consume from it. */
    public void createTemporary(Destination destination) throws Refusal {
        requireOpen();
        engine.temporaries.create(destination, this);
    }

    public void deleteTemporary(Destination destination) throws Refusal {
        requireOpen();
        engine.temporaries.delete(destination, this);
    }

    /** Tells of those that exist, and then of each change before any message can name it. Null stops that. */
    public void watchTemporaries(@Nullable TemporaryListener listener) {
        engine.temporaries.watch(this, open ? listener : null);
    }

    /** Deletes one of this client id's durable subscriptions, with its messages. */
    public void unsubscribe(String durableName) throws Refusal {
        requireOpen();
        engine.subscriptions.remove(info.clientId(), durableName, actor);
        dependOnLog();
    }

    /** The socket has taken this much of what {@link ClientLink#flush} announced. */
    public void flushed(long messageBytes) {
        outbox.freeWindow(messageBytes);
    }

    /**
     * The client says goodbye. Transactions roll back, and whatever a subscriber that is still open was sent counts as
     * delivered. {@link #answer} still works. Call {@link #disconnected} when the socket closes.
     */
    public void close() {
        end(Reason.CONSUMER_CLOSED);
    }

    /** The socket is gone. Without a {@link #close} before, that is a crash, and its messages come under suspicion. */
    public void disconnected() {
        end(Reason.CONNECTION_LOST);
        outbox.discard();
    }

    /** The engine ends it. Answers that are already decided still go out; later requests get none. */
    void evict(Reason reason, String explanation) {
        end(reason);
        outbox.add(new Effect.Disconnect(0, explanation));
    }

    /** Nothing can recall a prefetched message, so the only way to take it from a hung consumer is this. */
    void timeOut(Subscriber hung) {
        if (open) {
            String explanation = "a consumer of " + hung.dispatcher.backlog.definition()
                    + " did not acknowledge within the ack-timeout of " + hung.dispatcher.policy.ackTimeoutMs() + " ms";
            engine.notices.warn("Disconnecting " + info.clientId() + " at " + info.address() + ": " + explanation);
            evict(Reason.ACK_TIMEOUT, explanation);
        }
    }

    private void end(Reason reason) {
        if (!open) {
            return;
        }
        open = false;
        blocked.end();
        for (Transaction transaction : List.copyOf(transactions)) {
            for (Delivery delivery : transaction.abandon()) {
                // An open subscriber counts this delivery when it ends, below.
                delivery.counted = false;
                if (!delivery.subscriber.isOpen()) {
                    delivery.subscriber.rolledBack(delivery);
                }
            }
        }
        List.copyOf(subscribers).forEach(subscriber -> subscriber.end(reason, Integer.MAX_VALUE));
        List.copyOf(browsers).forEach(Browser::close);
        engine.temporaries.forget(this);
        engine.journal.write(actor, reason, new Change.ActorLeft());
        engine.clients.remove(this);
    }

    void admit(Object line, BlockedRequests.Request request) {
        blocked.submit(line, request);
        if (!blocked.isEmpty()) {
            engine.clients.throttle(this);
        }
    }

    /**
     * Lets in what now has room, and returns whether the client is still held back. A sender that does not wait for
     * answers can be slowed only by not reading its socket. That would hold up acknowledgements too, so while a
     * consumer on it has to be heard the socket is read on, and what piles up goes to disk over the limit.
     */
    boolean regulate() {
        boolean mustListen = !blocked.isEmpty()
                && (!browsers.isEmpty() || subscribers.stream().anyMatch(Subscriber::needsToBeHeard));
        blocked.retry(mustListen ? MAX_PILED_UP_BYTES : Long.MAX_VALUE);
        if (blocked.isEmpty()) {
            blockage = null;
        }
        outranLog &= engine.journal.isBehind();
        boolean read = !outranLog && blocked.piledUpBytes() <= MAX_PILED_UP_BYTES;
        if (read != reading) {
            reading = read;
            link.reading(read);
        }
        return outranLog || !blocked.isEmpty();
    }

    void blockedAt(Dispatcher target, Capacity.Limit limit) {
        if (blockage == null) {
            Destination destination = target.backlog.definition().destination();
            blockage = new Blockage(destination, engine.capacity.explain(target, limit), engine.clock.wallMs());
        }
    }

    @Nullable
    Blockage blockage() {
        return blockage;
    }

    List<Subscriber> subscribers() {
        return subscribers;
    }

    long sent() {
        return sent;
    }

    /** The record just written changes durable state on this client's behalf. */
    void dependOnLog() {
        lastHardRecord = engine.journal.lastSequence();
    }

    void forget(Subscriber subscriber) {
        subscribers.remove(subscriber);
    }

    void forget(Browser browser) {
        browsers.remove(browser);
    }

    void forget(Transaction transaction) {
        transactions.remove(transaction);
    }

    /** The first to be woken may take the whole window, so they take turns at being first. */
    private void wakeSubscribers() {
        Collections.rotate(subscribers, 1);
        subscribers.forEach(subscriber -> subscriber.dispatcher.wake());
        browsers.forEach(Browser::wake);
    }

    private void requireOpen() throws Refusal {
        if (!open) {
            throw closed();
        }
    }

    private static Refusal closed() {
        return new Refusal(Refusal.Kind.NOT_ALLOWED, "The connection is closed");
    }
}
