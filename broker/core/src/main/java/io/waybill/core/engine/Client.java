package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.port.Selector;
import io.waybill.core.record.Arrival;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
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
    record Blockage(Destination destination, String why, long sinceMs, long sinceElapsedMs) {}

    final Engine engine;
    final ClientInfo info;
    final long actor;
    final Outbox outbox;
    final long connectedAtMs;
    final Producers producers = new Producers(this);

    private final ClientLink link;
    private final List<Subscriber> subscribers = new ArrayList<>();
    private final List<Browser> browsers = new ArrayList<>();
    private final Set<Transaction> transactions = new LinkedHashSet<>();
    private final BlockedRequests blocked = new BlockedRequests();
    private @Nullable Blockage blockage;
    private long sent;
    private long lastHardRecord;
    private boolean open = true;
    private boolean mayReconnect;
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

    /** It comes back under its connection id if its link breaks, which will show that it has not crashed. */
    public void expectReconnects() {
        mayReconnect = true;
    }

    boolean mayReconnect() {
        return mayReconnect;
    }

    /** Runs the action on the engine's thread after that long, unless the connection has ended. */
    public void after(long delayMs, Runnable action) {
        engine.timers.after(delayMs, () -> {
            if (open) {
                action.run();
            }
        });
    }

    /** Answers with success once everything that this client has changed so far is safe. */
    public void answer(Reply reply) {
        outbox.add(new Effect.Answer(lastHardRecord, reply, null));
    }

    /** Answers with success once everything that anyone has changed so far is safe. */
    public void answerWhenLogged(Reply reply) {
        dependOnLog();
        answer(reply);
    }

    /** Answers with a refusal, in its turn. */
    public void refuse(Reply reply, Refusal refusal) {
        outbox.add(new Effect.Answer(0, reply, refusal));
    }

    /** A message that was accepted before is confirmed again and not stored again. */
    public void send(Message message, @Nullable Transaction transaction, Confirm confirm, Reply reply) {
        submit(stamped(message), transaction, confirm, reply, Intake.Terms.USUAL);
    }

    /**
     * Takes in a message from another broker at once, or refuses and records nothing. Follow it with {@link #answer}.
     *
     * @return false if it is a duplicate
     */
    public boolean relay(Message message, Arrival arrival) throws Refusal {
        requireOpen();
        boolean isNew = engine.accounts.relay(this, Stamps.withSender(message, info), arrival);
        countSend();
        return isNew;
    }

    public Porter porter() {
        return new Porter(this);
    }

    Message stamped(Message message) {
        return Stamps.withTime(Stamps.withSender(message, info), engine.timeStamping, engine.clock.wallMs());
    }

    void submit(Message message, @Nullable Transaction transaction, Confirm confirm, Reply reply, Intake.Terms terms) {
        if (!open) {
            refuse(reply, closed());
            return;
        }
        Intake intake = new Intake(this, message, transaction, confirm, reply, terms);
        if (transaction == null) {
            admit(
                    () -> engine.router.destinationsOf(message),
                    new BlockedRequests.Request(message.size(), confirm != Confirm.WHEN_SAFE, intake));
        } else {
            transaction.use();
            intake.run(false);
        }
        countSend();
    }

    private void countSend() {
        sent++;
        if (engine.journal.isBehind() && !outranLog) {
            outranLog = true;
            engine.clients.throttle(this);
        }
    }

    public Transaction begin() throws Refusal {
        return open(null);
    }

    /** The XA branch of that name, open or prepared, or else a new one. Until it is prepared it ends with this client. */
    public Transaction begin(String branch) throws Refusal {
        requireOpen();
        return engine.branches.begin(branch, this);
    }

    /** The XA branch of that name, whichever connection began it. */
    public Transaction branch(String branch) throws Refusal {
        requireOpen();
        return engine.branches.find(branch, this);
    }

    /** Those that this user may decide. Follow it with {@link #answer}. */
    public List<String> preparedBranches() {
        dependOnLog();
        return engine.branches.preparedFor(this);
    }

    Transaction open(@Nullable String branch) throws Refusal {
        requireOpen();
        if (transactions.size() >= MAX_OPEN_TRANSACTIONS) {
            throw new Refusal(
                    Refusal.Kind.NO_ROOM,
                    "A connection may have at most " + MAX_OPEN_TRANSACTIONS + " open transactions");
        }
        Transaction transaction = new Transaction(this, branch);
        transactions.add(transaction);
        return transaction;
    }

    public Subscriber subscribe(Subscription subscription, SubscriberLink subscriberLink) throws Refusal {
        requireOpen();
        Selector selector = engine.dispatchers.compile(subscription.selector());
        long before = engine.journal.lastSequence();
        Subscriptions.Opened opened = engine.subscriptions.open(this, subscription, selector != null);
        // An existing durable subscription may have been made a moment ago, on a connection that broke.
        boolean created = engine.journal.lastSequence() != before;
        if ((created || subscription.durableName() != null)
                && opened.named().stream()
                        .anyMatch(each -> each.backlog.definition().isDurable())) {
            dependOnLog();
        }
        if (opened.created() != null) {
            if (subscription.retroactive()) {
                engine.histories.replay(opened.created(), actor);
            }
            engine.advisories.replay(opened.created(), this);
        }
        return seat(subscription, selector, opened, subscriberLink);
    }

    /** As {@link #subscribe}, but a durable subscription that exists with other terms is refused, and not replaced. */
    public Subscriber subscribeWithoutReplacing(Subscription subscription, SubscriberLink subscriberLink)
            throws Refusal {
        engine.subscriptions.checkReplacesNothing(this, subscription);
        return subscribe(subscription, subscriberLink);
    }

    Subscriber seat(
            Subscription subscription,
            @Nullable Selector selector,
            Subscriptions.Opened opened,
            SubscriberLink subscriberLink) {
        Change joined = new Change.ActorJoined(
                subscription.consumerId(), subscription.destination().toString(), null);
        long consumer = engine.journal.write(actor, Reason.REQUESTED, joined).sequence();
        Subscriber subscriber = new Subscriber(this, subscription, selector, subscriberLink, consumer);
        subscribers.add(subscriber);
        opened.named().forEach(subscriber::sitAt);
        if (opened.byPattern() != null) {
            engine.wildcards.follow(subscriber, opened.byPattern());
        }
        if (Advisories.coversConsumersOf(subscription.destination())) {
            engine.advisories.announce(new Advisory.ConsumerAdded(info, subscription));
        }
        return subscriber;
    }

    /** A producer without a destination is no news to the engine. */
    public void addProducer(String id, @Nullable Destination destination) throws Refusal {
        requireOpen();
        if (destination != null) {
            producers.add(id, destination);
        }
    }

    public void removeProducer(String id) {
        producers.remove(id);
    }

    /** A queue or a topic. It does nothing if that exists. Follow it with {@link #answer}. */
    public void createDestination(Destination destination) throws Refusal {
        requireOpen();
        Addresses.checkPermanent(destination);
        Access.checkMayUse(this, destination);
        engine.catalog.checkRoomToUse(destination);
        engine.catalog.create(destination, actor);
        dependOnLog();
    }

    /** With its messages. It does nothing if there is none. Follow it with {@link #answer}. */
    public void deleteDestination(Destination destination) throws Refusal {
        requireOpen();
        Addresses.checkPermanent(destination);
        Access.checkMayRemove(this, destination);
        if (engine.catalog.exists(destination)) {
            engine.catalog.delete(destination, actor, Reason.PURGED);
        }
        dependOnLog();
    }

    /** Shows what a queue holds now, messages that are out included, as far as the credit reaches. */
    public Browser browse(Destination queue, @Nullable String selector, int credit, BrowserLink browserLink)
            throws Refusal {
        requireOpen();
        Selector compiled = engine.dispatchers.compile(selector);
        Browser browser = new Browser(this, engine.subscriptions.browsed(this, queue), compiled, browserLink);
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
        engine.subscriptions.remove(info.clientId(), durableName, actor, this);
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

    /** Ends it as if its link had broken, which is the only way to make a client forget what it has prefetched. */
    public void drop(String explanation) {
        evict(Reason.CONNECTION_LOST, explanation);
    }

    /** The engine ends it. Answers that are already decided still go out; later requests get none. */
    void evict(Reason reason, String explanation) {
        end(reason);
        outbox.add(new Effect.Disconnect(0, explanation));
    }

    /** Nothing can recall a prefetched message, so the only way to take it from a hung consumer is this. */
    void timeOut(Subscriber hung) {
        if (open) {
            String explanation = "a consumer of " + hung.subscription.destination()
                    + " did not acknowledge within the ack-timeout of " + hung.ackTimeoutMs() + " ms";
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
            for (Delivery delivery : transaction.abandon(actor)) {
                // An open subscriber counts this delivery when it ends, below.
                delivery.counted = false;
                if (!delivery.subscriber.isOpen()) {
                    delivery.subscriber.rolledBack(delivery);
                }
            }
        }
        List.copyOf(subscribers).forEach(subscriber -> subscriber.end(reason, Integer.MAX_VALUE));
        List.copyOf(browsers).forEach(Browser::close);
        producers.removeAll();
        engine.temporaries.forget(this);
        engine.journal.write(actor, reason, new Change.ActorLeft());
        engine.clients.remove(this);
    }

    void admit(Supplier<List<?>> lines, BlockedRequests.Request request) {
        blocked.submit(lines, request);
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
            blockage = new Blockage(
                    destination,
                    engine.capacity.explain(target, limit),
                    engine.clock.wallMs(),
                    engine.clock.elapsedMs());
        }
    }

    @Nullable
    Blockage blockage() {
        return blockage;
    }

    long heldBackBytes() {
        return blocked.bytes();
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

    /** Nothing more is told to this client until every record so far is durable. */
    void awaitLog() {
        outbox.add(new Effect.Tell(engine.journal.lastSequence(), 0, () -> {}));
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
        subscribers.forEach(Subscriber::windowOpened);
        browsers.forEach(Browser::wake);
    }

    void requireOpen() throws Refusal {
        if (!open) {
            throw closed();
        }
    }

    private static Refusal closed() {
        return new Refusal(Refusal.Kind.NOT_ALLOWED, "The connection is closed");
    }
}
