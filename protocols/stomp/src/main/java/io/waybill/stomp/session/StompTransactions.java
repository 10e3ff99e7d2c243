package io.waybill.stomp.session;

import static io.waybill.stomp.codec.BadFrameException.brief;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A connection's open transactions, by the names that the client gave them. The engine limits their number. */
final class StompTransactions {

    private final Session client;
    private final UnackedMessages unacked;
    private final Map<String, Open> byName = new HashMap<>();

    StompTransactions(Session client, UnackedMessages unacked) {
        this.client = client;
        this.unacked = unacked;
    }

    void begin(String name) throws Refusal {
        if (byName.containsKey(name)) {
            throw StompReplies.refusal("The transaction was already started: " + brief(name));
        }
        Transaction transaction = client.begin(name);
        transaction.keepItsPlace();
        byName.put(name, new Open(transaction));
    }

    Open find(String name) throws Refusal {
        Open open = byName.get(name);
        if (open == null) {
            throw StompReplies.refusal("Invalid transaction id: " + brief(name));
        }
        return open;
    }

    Open remove(String name) throws Refusal {
        Open open = find(name);
        byName.remove(name);
        return open;
    }

    /** A client need not wait for errors before it commits, so a transaction that has lost a frame must fail. */
    void doom(@Nullable String name, Refusal cause) {
        Open open = name == null ? null : byName.get(name);
        if (open != null) {
            open.transaction.doom(String.valueOf(cause.getMessage()));
        }
    }

    /** The engine holds a transaction's sends and ACKs. Its NACKs wait here. */
    final class Open {

        private final Transaction transaction;
        private final List<UnackedMessages.Taken> acknowledged = new ArrayList<>();
        private final List<UnackedMessages.Taken> rejected = new ArrayList<>();

        private Open(Transaction transaction) {
            this.transaction = transaction;
        }

        Transaction inEngine() {
            return transaction;
        }

        void add(UnackedMessages.Taken taken, boolean negative) {
            if (negative) {
                rejected.add(taken);
                taken.subscription().rejectionsPending(1);
            } else {
                acknowledged.add(taken);
                taken.subscription().settle(taken.presentations(), transaction);
            }
        }

        /** The NACKs go first, so that the commit's receipt covers them. */
        void commit(Reply reply) {
            if (transaction.isDoomed()) {
                putBack();
            } else {
                for (UnackedMessages.Taken taken : rejected) {
                    taken.subscription().rejectionsPending(-1);
                    taken.subscription().reject(taken.presentations(), null);
                }
            }
            transaction.commit(reply);
        }

        void abort() {
            putBack();
            transaction.rollBack();
        }

        /** Nothing is sent again: the client still has the messages, and may acknowledge them anew. */
        private void putBack() {
            acknowledged.forEach(unacked::putBack);
            for (UnackedMessages.Taken taken : rejected) {
                taken.subscription().rejectionsPending(-1);
                unacked.putBack(taken);
            }
        }
    }
}
