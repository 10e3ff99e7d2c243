package io.waybill.openwire.session;

import io.waybill.core.engine.Client;
import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Reply;
import io.waybill.core.engine.Transaction;
import io.waybill.openwire.codec.Command.TransactionInfo;
import io.waybill.openwire.codec.TransactionId;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A connection's open transactions, by the client's names for them. The engine limits their number. */
final class Transactions {

    private final Client client;
    private final Map<TransactionId.Local, Transaction> open = new HashMap<>();

    Transactions(Client client) {
        this.client = client;
    }

    /** Any step but a one-phase commit. Failover may repeat a begin or a rollback, which then changes nothing. */
    void step(TransactionInfo info) throws Refusal {
        TransactionId.Local id = local(info.id());
        switch (info.step()) {
            case BEGIN -> {
                if (!open.containsKey(id)) {
                    open.put(id, client.begin());
                }
            }
            case ROLLBACK -> {
                Transaction transaction = open.remove(id);
                if (transaction != null) {
                    transaction.rollBack();
                }
            }
            default -> throw xa();
        }
    }

    void commit(@Nullable TransactionId id, Reply reply) throws Refusal {
        Transaction transaction = open.remove(local(id));
        if (transaction == null) {
            throw notOpen(id);
        }
        transaction.commit(reply);
    }

    /** The transaction that a send or an acknowledgement names; null only if it names none. */
    @Nullable
    Transaction find(@Nullable TransactionId id) throws Refusal {
        if (id == null) {
            return null;
        }
        Transaction transaction = open.get(local(id));
        if (transaction == null) {
            throw notOpen(id);
        }
        return transaction;
    }

    private static TransactionId.Local local(@Nullable TransactionId id) throws Refusal {
        if (id instanceof TransactionId.Local local) {
            return local;
        }
        throw xa();
    }

    private static Refusal xa() {
        return Replies.unsupported("XA transactions");
    }

    private static Refusal notOpen(@Nullable TransactionId id) {
        return new Refusal(Refusal.Kind.ROLLED_BACK, "The transaction " + id + " is not open on this connection");
    }
}
