package io.waybill.openwire.session;

import io.waybill.core.engine.api.Transaction;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.TransactionId;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The transactions that failover may have begun on an earlier socket. It repeats their sends and not their
 * acknowledgements. A client whose link broke between those and its commit does not notice, and would commit the results
 * of messages that then come again. So such a transaction is rolled back unless each consumer that can have had a part
 * in it has acknowledged on this socket.
 *
 * <p>New XA branches that only send look just like repeated ones, and would be rolled back for ever. A prepare does not
 * end the replay, since failover repeats that too, ahead of other transactions. So once one has been rolled back, a
 * transaction is spared if no command is missing between its begin and its end.
 */
final class ReplayedTransactions {

    /** The session of connection consumers, which work in the transactions of any other session. */
    private static final long NO_SESSION = -1;

    private static final class Work {
        final Transaction transaction;
        final long gapsAtBegin;
        final Set<ConsumerId> acknowledgers = new HashSet<>();

        /** Unknown until it sends or acknowledges. A transaction has one session on a connection, unless it is XA. */
        @Nullable
        Long session;

        boolean spansSessions;

        Work(Transaction transaction, long gapsAtBegin) {
            this.gapsAtBegin = gapsAtBegin;
            this.transaction = transaction;
        }

        void usedBy(long other) {
            spansSessions |= session != null && session != other;
            session = other;
        }

        boolean mayLackAcksOf(ConsumerId consumer) {
            return !acknowledgers.contains(consumer)
                    && (session == null
                            || spansSessions
                            || consumer.session() == session
                            || consumer.session() == NO_SESSION);
        }
    }

    private final Map<TransactionId, Work> byId = new HashMap<>();
    private final FailoverReplay replay;
    private boolean doomedOne;

    /** The latest that was spared, and had not taken effect on an earlier socket. */
    private @Nullable TransactionId spared;

    ReplayedTransactions(FailoverReplay replay) {
        this.replay = replay;
    }

    void begun(TransactionId id, Transaction transaction) {
        byId.putIfAbsent(id, new Work(transaction, replay.gaps()));
    }

    void sent(@Nullable TransactionId id, long session) {
        Work work = find(id);
        if (work != null) {
            work.usedBy(session);
        }
    }

    void acknowledged(@Nullable TransactionId id, ConsumerId consumer) {
        Work work = find(id);
        if (work != null) {
            work.usedBy(consumer.session());
            work.acknowledgers.add(consumer);
        }
    }

    /** The client has no more to add to it. {@code restored} are the consumers that it had on the earlier socket. */
    void ended(TransactionId id, Collection<ConsumerId> restored) {
        Work work = byId.isEmpty() ? null : byId.remove(id);
        // An XA branch is repeated whole if only the answer to its commit was lost.
        if (work == null || work.transaction.repeatsCommittedSends()) {
            return;
        }
        if (doomedOne && work.gapsAtBegin == replay.gaps()) {
            spared = id;
        } else if (restored.stream().anyMatch(work::mayLackAcksOf)) {
            doomedOne = true;
            work.transaction.doom("the client reconnected, and acknowledgements may have been lost with its link");
        }
    }

    /** The second phase of a branch that was first prepared on this socket follows this socket's vote. */
    void committedAfterPrepare(TransactionId id) {
        if (id.equals(spared)) {
            replay.end();
        }
    }

    private @Nullable Work find(@Nullable TransactionId id) {
        return id == null || byId.isEmpty() ? null : byId.get(id);
    }
}
