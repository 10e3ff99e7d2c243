package io.waybill.simulation.client;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.engine.feature.xa.XaBranches;
import java.util.HashSet;
import java.util.Set;

/** An application with a transaction manager: one branch at a time, and recovery on every new connection. */
abstract class SimulatedXaClient extends SimulatedClient {

    final PipelineOracle oracle;

    /** Null between branches. */
    Transaction branch;

    /** The manager's own log, which no fault of the broker touches. */
    private final Set<String> decidedToCommit = new HashSet<>();

    private String branchName;
    private int branches;
    private int awaited;
    private boolean recovered;

    SimulatedXaClient(ClientContext context, String name, PipelineOracle oracle) {
        super(context, name);
        this.oracle = oracle;
    }

    abstract void work() throws Refusal;

    /** The branch is prepared, and from now on bound to commit. */
    abstract void decided();

    /** Forgets the branch's work. */
    abstract void clear();

    @Override
    final void act() {
        try {
            if (!recovered) {
                recover();
            } else if (awaited == 0) {
                work();
            }
        } catch (Refusal refusal) {
            expectEviction(refusal);
        }
    }

    final void begin() throws Refusal {
        if (branch == null) {
            branchName = name + "/" + ++branches;
            branch = xa().begin(connection.client, branchName);
        }
    }

    final void finish() {
        Transaction finishing = branch;
        String finishingName = branchName;
        xa().prepare(connection.client, finishing, reply(refusal -> {
            if (refusal != null || context.mishap(10)) {
                // Recovery rolls it back, and a consumer gets its messages again.
                breakConnection();
                return;
            }
            decidedToCommit.add(finishingName);
            decided();
            clear();
            branch = null;
            if (context.mishap(10)) {
                breakConnection();
            } else {
                commit(finishing, finishingName);
            }
        }));
    }

    private XaBranches xa() {
        return connection.engine.xa();
    }

    private void commit(Transaction prepared, String preparedName) {
        xa().commit(connection.client, prepared, reply(refusal -> {
            if (refusal != null) {
                throw new AssertionError("the prepared " + preparedName + " did not commit", refusal);
            }
            // If it comes back after this, it is rolled back, and the oracle notices.
            decidedToCommit.remove(preparedName);
        }));
    }

    private void recover() throws Refusal {
        recovered = true;
        for (String inDoubt : xa().prepared(connection.client)) {
            if (decidedToCommit.contains(inDoubt)) {
                oracle.count(PipelineOracle.Reached.COMMITTED_IN_RECOVERY);
                commit(xa().find(connection.client, inDoubt), inDoubt);
            } else if (inDoubt.startsWith(name + "/")) {
                oracle.count(PipelineOracle.Reached.ROLLED_BACK_IN_RECOVERY);
                xa().rollBack(connection.client, xa().find(connection.client, inDoubt));
            }
        }
        connection.client.answer(reply(refusal -> decidedToCommit.clear()));
    }

    private Reply reply(Reply then) {
        SimulatedConnection askedOn = connection;
        awaited++;
        return refusal -> askedOn.write(() -> {
            awaited--;
            then.answer(refusal);
        });
    }

    @Override
    void disconnected() {
        branch = null;
        awaited = 0;
        recovered = false;
        clear();
    }

    @Override
    public final boolean isDone() {
        return recovered && branch == null && awaited == 0;
    }
}
