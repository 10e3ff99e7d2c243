package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Branch;
import io.waybill.core.status.BranchStatus;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The XA branches that are open or prepared, by name. Any connection of the user who began one may go on with it. */
final class Branches {

    static final int MAX_BRANCHES = 100_000;

    private final Engine engine;
    private final Map<String, Transaction> byName = new LinkedHashMap<>();

    Branches(Engine engine) {
        this.engine = engine;
    }

    void adoptRecovered() {
        for (Branch prepared : engine.state.transactions().prepared()) {
            byName.put(prepared.name(), new Transaction(engine, prepared));
        }
    }

    Transaction begin(String name, Client client) throws Refusal {
        if (byName.containsKey(name)) {
            return find(name, client);
        }
        if (byName.size() >= MAX_BRANCHES) {
            throw new Refusal(
                    Refusal.Kind.NO_ROOM, "The broker already has " + MAX_BRANCHES + " undecided XA branches");
        }
        Transaction begun = client.open(name);
        byName.put(name, begun);
        return begun;
    }

    Transaction find(String name, Client client) throws Refusal {
        Transaction branch = byName.get(name);
        if (branch == null) {
            // It may have been decided a moment ago, and must not come back once its manager has forgotten it.
            client.awaitLog();
            throw new Refusal(Refusal.Kind.UNKNOWN_BRANCH, "Transaction '" + name + "' has not been started");
        }
        if (!Access.mayActFor(client, branch.user)) {
            throw new Refusal(Refusal.Kind.DENIED, "Transaction '" + name + "' belongs to another user");
        }
        return branch;
    }

    List<String> preparedFor(Client client) {
        return engine.state.transactions().prepared().stream()
                .filter(branch -> Access.mayActFor(client, branch.user()))
                .map(Branch::name)
                .toList();
    }

    void forget(Transaction transaction) {
        if (transaction.branch != null) {
            byName.remove(transaction.branch, transaction);
        }
    }

    /** An operator decides. A consumer that is still there would not know to deliver again, so it is disconnected. */
    void resolve(String name, boolean commit, long actor) throws Refusal {
        Transaction branch = byName.get(name);
        if (branch == null || !branch.isPrepared()) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "No transaction '" + name + "' is in doubt");
        }
        if (commit) {
            branch.commitNow(actor);
            return;
        }
        for (Subscriber holder : branch.rollBackNow(actor)) {
            if (holder.isOpen()) {
                holder.client.evict(Reason.OPERATOR, "an operator rolled back a transaction of one of its consumers");
            }
        }
    }

    List<BranchStatus> inDoubt() {
        return engine.state.transactions().prepared().stream().map(this::status).toList();
    }

    private BranchStatus status(Branch branch) {
        Set<Destination> destinations = new LinkedHashSet<>();
        long sends = 0;
        for (Map.Entry<Backlog, Long> staged :
                engine.state.transactions().stagedBy(branch.transaction()).entrySet()) {
            destinations.add(staged.getKey().definition().destination());
            sends += staged.getValue();
        }
        long acknowledgements = 0;
        for (Settlement settlement : branch.settlements()) {
            destinations.add(engine.state
                    .backlogs()
                    .get(settlement.entries().backlog())
                    .definition()
                    .destination());
            acknowledgements += settlement.entries().count();
        }
        return new BranchStatus(
                branch.name(),
                branch.user(),
                branch.preparedAtMs(),
                sends,
                acknowledgements,
                List.copyOf(destinations));
    }
}
