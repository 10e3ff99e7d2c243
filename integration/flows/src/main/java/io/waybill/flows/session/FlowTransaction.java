package io.waybill.flows.session;

import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.engine.feature.mediation.Provenance;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.Reason;
import io.waybill.flows.text.BadInputException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * All that a flow sends because of one message, request or file, as one transaction. Sends do not wait for their
 * answers, so a refusal shows at a later send or at the commit. Any thread may send.
 */
public final class FlowTransaction {
    private static final int MAX_UNANSWERED_SENDS = 512;
    private static final long MAX_UNANSWERED_BYTES = 4 << 20;

    /** JMS clients expect a connection's id, a session's number and a producer's. */
    private static final String PRODUCER = MessageId.MINTED_PREFIX + UUID.randomUUID() + ":1:1";

    private static final AtomicLong SENDS = new AtomicLong();

    private record Unanswered(CompletableFuture<Void> answer, int bytes) {}

    private final FlowSession session;
    private final Provenance provenance;
    private final Deque<Unanswered> unanswered = new ArrayDeque<>();

    private @Nullable String branch;
    private @Nullable String caller;
    private @Nullable String idempotencyKey;
    private @Nullable MessageId firstSent;
    private @Nullable Exception failure;
    private long unansweredBytes;
    private int sent;
    private boolean over;

    /** Only the engine's thread touches it. */
    private @Nullable Transaction transaction;

    private FlowTransaction(FlowSession session, Provenance provenance) {
        this.session = session;
        this.provenance = provenance;
    }

    /** {@code producerName} is how the trace names the flow. */
    public static FlowTransaction forMessage(FlowSession session, String producerName, FlowDelivery taken) {
        return new FlowTransaction(session, new Provenance(madeBy(producerName), taken.delivery(), null));
    }

    public static FlowTransaction on(FlowSession session, String producerName, @Nullable String source) {
        return new FlowTransaction(session, new Provenance(madeBy(producerName), null, source));
    }

    /** A repeat of the same request under this key sends nothing new. A key is its caller's, whoever the flow sends as. */
    public synchronized void identifyBy(@Nullable String user, String key) {
        caller = user;
        idempotencyKey = key;
    }

    /** One that is prepared, and then committed through its branch. It may be as large as a file. */
    public static FlowTransaction inBranch(FlowSession session, String producerName, String source, String branch) {
        FlowTransaction created = on(session, producerName, source);
        created.branch = branch;
        return created;
    }

    private static String madeBy(String producerName) {
        return "made by " + producerName;
    }

    public synchronized void send(FlowMessage flowMessage, Destination to) throws Refusal {
        if (sent == Transaction.MAX_LARGE_SENDS) {
            BadInputException tooMany = new BadInputException(
                    "It makes more than " + sent + " messages, which is the most that can be stored as one");
            failure = tooMany;
            throw tooMany;
        }
        MessageId id = nextId(to);
        Message message = flowMessage.asNew(id, to);
        stage(
                message.size(),
                (client, reply) -> session.mediations()
                        .send(client, message, transaction(client), Confirm.WHEN_SAFE, reply, provenance));
        firstSent = sent++ == 0 ? id : firstSent;
    }

    /** Sends it unless the commit has begun, which a branch of a route on another thread can find. */
    public synchronized boolean offer(FlowMessage flowMessage, Destination to) throws Refusal {
        check();
        if (!over) {
            send(flowMessage, to);
        }
        return !over;
    }

    private MessageId nextId(Destination to) {
        if (idempotencyKey == null) {
            return new MessageId(PRODUCER, SENDS.incrementAndGet());
        }
        return new MessageId(MessageId.forKey(caller, to, idempotencyKey).producer(), sent + 1L);
    }

    /** Lets a mediated message go on, to the destination that {@code changed} names. */
    public synchronized void pass(FlowDelivery taken, Message changed, String step) throws Refusal {
        stage(changed.size(), (client, reply) -> {
            // Passing acknowledges it, and the next of its group must not come until this one can no longer be refused.
            taken.subscriber().setPrefetch(0);
            session.mediations().pass(client, taken.delivery(), changed, transaction(client), step, reply);
        });
    }

    /** Throws if this can no longer be committed, so that a long route need not run to its end. */
    public synchronized void check() throws Refusal {
        if (failure instanceof Refusal refusal) {
            throw refusal;
        } else if (failure instanceof BadInputException bad) {
            throw bad;
        }
    }

    /** Returns once every send so far has been accepted. */
    public synchronized void awaitSends() throws Refusal {
        awaitAnswers(0, 0);
    }

    public synchronized @Nullable MessageId firstSent() {
        return firstSent;
    }

    /** Returns once all of it is safe, or refuses if a full destination holds it up for this long. */
    public void commit(long maxWaitMs) throws Refusal {
        CompletableFuture<Void> committed =
                finish((client, reply) -> transaction(client).commit(reply));
        FlowSession.await(
                committed.copy().orTimeout(maxWaitMs, TimeUnit.MILLISECONDS).exceptionallyCompose(late -> {
                    session.end(client -> {}, "A destination has no room, so nothing was stored. Try again later");
                    return committed;
                }));
    }

    /** Returns once all of it is safe, however long a full destination holds it up. */
    public void commit() throws Refusal {
        FlowSession.await(finish((client, reply) -> transaction(client).commit(reply)));
    }

    public void commitAcknowledging(FlowDelivery taken) throws Refusal {
        FlowSession.await(finish((client, reply) -> {
            taken.subscriber().acknowledge(List.of(taken.delivery()), transaction(client));
            taken.subscriber().setPrefetch(FlowConsumer.PREFETCH);
            transaction(client).commit(reply);
        }));
    }

    public void commitDiscarding(FlowDelivery taken) throws Refusal {
        FlowSession.await(finish((client, reply) -> {
            session.mediations().discard(taken.delivery(), transaction(client));
            transaction(client).commit(reply);
        }));
    }

    /** From when this returns, the branch outlives a kill until it is committed or rolled back. */
    public void prepare() throws Refusal {
        FlowSession.await(finish((client, reply) -> session.xa().prepare(client, transaction(client), reply)));
    }

    /** Takes back what was sent. */
    public void rollBack() {
        rollBack(client -> {});
    }

    /** Takes back what was sent, and leaves the message to its queue's retry policy. */
    void reject(FlowDelivery taken, String cause) {
        rollBack(client -> {
            taken.subscriber().reject(List.of(taken.delivery()), Reason.REJECTED, cause);
            taken.subscriber().setPrefetch(FlowConsumer.PREFETCH);
        });
    }

    private synchronized void rollBack(FlowSession.Step then) {
        over = true;
        if (failure == null) {
            failure = new Refusal(Refusal.Kind.ROLLED_BACK, "The flow has failed, and what it sent was rolled back");
        }
        // A session that has ended has rolled back already.
        session.request((client, reply) -> {
                    if (transaction != null) {
                        session.xa().rollBack(client, transaction);
                    }
                    then.run(client);
                    client.answer(reply);
                })
                .exceptionally(ended -> null);
    }

    private void stage(int bytes, FlowSession.Request request) throws Refusal {
        awaitAnswers(MAX_UNANSWERED_SENDS, MAX_UNANSWERED_BYTES);
        session.awaitWritable();
        unanswered.addLast(new Unanswered(session.request(request), bytes));
        unansweredBytes += bytes;
    }

    private synchronized CompletableFuture<Void> finish(FlowSession.Request request) throws Refusal {
        awaitAnswers(0, 0);
        over = true;
        return session.request(request);
    }

    private void awaitAnswers(int maxSends, long maxBytes) throws Refusal {
        check();
        while (unanswered.size() > maxSends || unansweredBytes > maxBytes) {
            Unanswered oldest = unanswered.removeFirst();
            unansweredBytes -= oldest.bytes();
            try {
                FlowSession.await(oldest.answer());
            } catch (Refusal refusal) {
                failure = refusal;
                throw refusal;
            }
        }
    }

    private Transaction transaction(Session client) throws Refusal {
        if (transaction == null && branch == null) {
            transaction = client.begin();
        } else if (transaction == null && branch != null) {
            transaction = session.xa().begin(client, branch);
            transaction.allowLarge();
        }
        return Objects.requireNonNull(transaction);
    }
}
