package io.waybill.openwire.session;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.engine.feature.xa.XaBranches;
import io.waybill.openwire.codec.Command.TransactionInfo;
import io.waybill.openwire.codec.OpenWireRequest;
import io.waybill.openwire.codec.TransactionId;
import io.waybill.openwire.transport.OpenWireTransport;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A connection's transactions, by the client's names for them. The engine limits their number. */
final class OpenWireTransactions {
    final ReplayedTransactions replayed;

    private final Session client;
    private final OpenWireReplies replies;
    private final XaCommands xa;
    private final Map<TransactionId.Local, Transaction> open = new HashMap<>();

    OpenWireTransactions(
            XaBranches branches,
            Session client,
            OpenWireTransport wire,
            OpenWireReplies replies,
            FailoverReplay replay) {
        replayed = new ReplayedTransactions(replay);
        this.client = client;
        this.replies = replies;
        xa = new XaCommands(branches, client, wire, replies);
    }

    /** Answers the request, unless it throws. Failover may repeat a begin or a rollback, which then changes nothing. */
    void step(OpenWireRequest request, TransactionInfo info) throws Refusal {
        if (!(info.id() instanceof TransactionId.Local id)) {
            xa.step(request, info.step(), (TransactionId.Xa) info.id());
            return;
        }
        switch (info.step()) {
            case BEGIN -> {
                if (!open.containsKey(id)) {
                    open.put(id, client.begin(id.toString()));
                }
            }
            case ROLLBACK -> {
                Transaction transaction = open.remove(id);
                if (transaction != null) {
                    transaction.rollBack();
                }
            }
            case COMMIT_ONE_PHASE -> {
                orNotOpen(open.remove(id), id).commit(replies.to(request));
                return;
            }
            default -> throw new Refusal(Refusal.Kind.NOT_ALLOWED, "A local transaction has no step " + info.step());
        }
        if (request.responseRequired()) {
            client.answer(replies.to(request));
        }
    }

    /** The transaction of that name, unless its begin was refused or it is prepared. */
    @Nullable
    Transaction unprepared(TransactionId id) {
        try {
            Transaction transaction = find(id);
            return transaction == null || transaction.isPrepared() ? null : transaction;
        } catch (Refusal notOpen) {
            return null;
        }
    }

    /** The transaction that a send or an acknowledgement names; null only if it names none. */
    @Nullable
    Transaction find(@Nullable TransactionId id) throws Refusal {
        if (id == null) {
            return null;
        }
        return id instanceof TransactionId.Local local ? orNotOpen(open.get(local), local) : xa.find(id.toString());
    }

    private static Transaction orNotOpen(@Nullable Transaction transaction, TransactionId id) throws Refusal {
        if (transaction == null) {
            throw new Refusal(Refusal.Kind.ROLLED_BACK, "The transaction " + id + " is not open on this connection");
        }
        return transaction;
    }
}
