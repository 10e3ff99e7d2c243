package io.waybill.openwire.session;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.engine.feature.xa.XaBranches;
import io.waybill.openwire.codec.Command.TransactionInfo;
import io.waybill.openwire.codec.OpenWireRequest;
import io.waybill.openwire.codec.OutboundCommand;
import io.waybill.openwire.codec.TransactionId.Xa;
import io.waybill.openwire.transport.OpenWireTransport;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A connection's XA commands. The branches are the engine's, since any connection may join or decide one.
 *
 * <p>After a reconnect, failover repeats every command of a branch that it has not seen end, except the
 * acknowledgements. So each step has to be harmless on a branch that is already past it.
 */
final class XaCommands {
    private final XaBranches branches;
    private final Session client;
    private final OpenWireTransport wire;
    private final OpenWireReplies replies;

    XaCommands(XaBranches branches, Session client, OpenWireTransport wire, OpenWireReplies replies) {
        this.branches = branches;
        this.client = client;
        this.wire = wire;
        this.replies = replies;
    }

    /** Answers the request, and gives any failure its XA error code. */
    void step(OpenWireRequest request, TransactionInfo.Step step, @Nullable Xa xid) {
        Reply reply = replies.toXa(request);
        try {
            if (step == TransactionInfo.Step.RECOVER) {
                recover(request);
            } else {
                step(request, step, Objects.requireNonNull(xid).toString(), reply);
            }
        } catch (Refusal refusal) {
            client.refuse(reply, refusal);
        }
    }

    private void step(OpenWireRequest request, TransactionInfo.Step step, String name, Reply reply) throws Refusal {
        switch (step) {
            case BEGIN -> {
                branches.begin(client, name);
                succeed(request, reply);
            }
            // The client waits for this only so that its sends arrive before another connection prepares them.
            case END -> client.answer(reply);
            case PREPARE -> prepare(request, find(name), reply);
            case COMMIT_ONE_PHASE -> branches.commit(client, find(name), reply);
            case COMMIT_TWO_PHASE -> branches.commit(client, prepared(name), reply);
            // No branch ends heuristically, so one that is to be forgotten is one that nobody will commit.
            case ROLLBACK, FORGET -> {
                branches.rollBack(client, find(name));
                client.answer(reply);
            }
            case RECOVER -> throw new IllegalArgumentException("recovery is not about one branch");
        }
    }

    /** An answer that nobody waits for would only hold up those behind it. */
    private void succeed(OpenWireRequest request, Reply reply) {
        if (request.responseRequired()) {
            client.answer(reply);
        }
    }

    private void prepare(OpenWireRequest request, Transaction branch, Reply reply) throws Refusal {
        boolean readOnly = !branch.isPrepared() && branch.isEmpty();
        Reply vote = refusal -> {
            if (refusal == null && request.responseRequired()) {
                wire.send(new OutboundCommand.Vote(request.id(), readOnly));
            } else {
                reply.answer(refusal);
            }
        };
        if (readOnly) {
            branches.commit(client, branch, vote);
        } else {
            branches.prepare(client, branch, vote);
        }
    }

    Transaction find(String name) throws Refusal {
        return branches.find(client, name);
    }

    private Transaction prepared(String name) throws Refusal {
        Transaction branch = find(name);
        if (!branch.isPrepared()) {
            throw new Refusal(Refusal.Kind.NOT_ALLOWED, "The XA branch " + name + " has not been prepared");
        }
        return branch;
    }

    /** The broker prepares branches for purposes of its own too, and those are no transaction manager's business. */
    private void recover(OpenWireRequest request) {
        List<Xa> xa = branches.prepared(client).stream()
                .filter(Xa::isName)
                .limit(OutboundCommand.InDoubt.MAX_BRANCHES)
                .map(Xa::parse)
                .toList();
        client.answer(unused -> wire.send(new OutboundCommand.InDoubt(request.id(), xa)));
    }
}
