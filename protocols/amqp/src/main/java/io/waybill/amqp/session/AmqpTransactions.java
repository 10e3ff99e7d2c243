package io.waybill.amqp.session;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Transaction;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Binary;
import org.jspecify.annotations.Nullable;

/** A connection's open transactions, which any of its sessions may use. The engine limits their number. */
final class AmqpTransactions {

    private final Session client;
    private final Map<Binary, AmqpTransaction> byId = new LinkedHashMap<>();
    private long begun;

    AmqpTransactions(Session client) {
        this.client = client;
    }

    AmqpTransaction begin(CoordinatorLink coordinator) throws Refusal {
        Transaction inEngine = client.begin();
        inEngine.keepItsPlace();
        var id = new Binary(ByteBuffer.allocate(Long.BYTES).putLong(++begun).array());
        var transaction = new AmqpTransaction(id, inEngine, coordinator);
        byId.put(id, transaction);
        return transaction;
    }

    @Nullable
    AmqpTransaction find(@Nullable Binary id) {
        return byId.get(id);
    }

    AmqpTransaction get(@Nullable Binary id) throws Refusal {
        AmqpTransaction transaction = find(id);
        if (transaction == null) {
            throw new Refusal(Refusal.Kind.UNKNOWN_BRANCH, "This connection has no open transaction with that id");
        }
        return transaction;
    }

    AmqpTransaction remove(Binary id) throws Refusal {
        AmqpTransaction transaction = get(id);
        byId.remove(id);
        return transaction;
    }

    /** The transaction that a transfer names, if any. */
    void doom(@Nullable Binary id, String reason) {
        AmqpTransaction transaction = find(id);
        if (transaction != null) {
            transaction.inEngine.doom(reason);
        }
    }

    void rollBackAllOf(CoordinatorLink coordinator) {
        for (AmqpTransaction transaction : List.copyOf(byId.values())) {
            if (transaction.coordinator == coordinator) {
                byId.remove(transaction.id);
                transaction.rollBack();
            }
        }
    }
}
