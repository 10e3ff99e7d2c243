package io.waybill.simulation.client;

import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Reply;
import io.waybill.core.engine.Transaction;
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
            branch = connection.client.begin(branchName);
        }
    }

    final void finish() {
        Transaction finishing = branch;
        String finishingName = branchName;
        finishing.prepare(connection.client, reply(refusal -> {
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

    private void commit(Transaction prepared, String preparedName) {
        prepared.commit(connection.client, reply(refusal -> {
            if (refusal != null) {
                throw new AssertionError("the prepared " + preparedName + " did not commit", refusal);
            }
            // If it comes back after this, it is rolled back, and the oracle notices.
            decidedToCommit.remove(preparedName);
        }));
    }

    private void recover() throws Refusal {
        recovered = true;
        for (String inDoubt : connection.client.preparedBranches()) {
            if (decidedToCommit.contains(inDoubt)) {
                oracle.count(PipelineOracle.Reached.COMMITTED_IN_RECOVERY);
                commit(connection.client.branch(inDoubt), inDoubt);
            } else if (inDoubt.startsWith(name + "/")) {
                oracle.count(PipelineOracle.Reached.ROLLED_BACK_IN_RECOVERY);
                connection.client.branch(inDoubt).rollBack(connection.client);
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
