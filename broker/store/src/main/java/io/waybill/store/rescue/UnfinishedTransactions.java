package io.waybill.store.rescue;

import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Looks ahead for the transactions whose end may lie in a gap. A restart would roll them back, and so lose what may
 * have been confirmed. Each is dealt with at the first gap after its last send, where its commit would have been.
 */
final class UnfinishedTransactions implements ReadableLog.Visitor {

    private final Set<Long> beforeAnyGap = new LinkedHashSet<>();

    /** Each with the first sequence of its gap. */
    private final Map<Long, Long> beforeAGap = new LinkedHashMap<>();

    private final Map<Long, Long> unended = new LinkedHashMap<>();

    private UnfinishedTransactions() {}

    /** By the first sequence of their gap. {@code open} are those that began earlier, and are not prepared. */
    static Map<Long, List<Long>> find(ReadableLog log, long from, long until, Collection<Long> open)
            throws IOException {
        UnfinishedTransactions search = new UnfinishedTransactions();
        search.beforeAnyGap.addAll(open);
        log.forEach(from, until, search);
        search.restart();
        Map<Long, List<Long>> byGap = new HashMap<>();
        search.unended.forEach((transaction, gap) ->
                byGap.computeIfAbsent(gap, unused -> new ArrayList<>()).add(transaction));
        return byGap;
    }

    @Override
    public void visit(LogRecord record) {
        Change change = record.change();
        if (change instanceof Change.Stored stored && stored.transaction() != 0) {
            beforeAGap.remove(stored.transaction());
            beforeAnyGap.add(stored.transaction());
        } else if (change instanceof Change.Committed committed) {
            // After a restart this follows a lost Prepared record. The transaction must then last until here.
            end(committed.transaction());
        } else if (change instanceof Change.Prepared prepared) {
            end(prepared.transaction());
        } else if (change instanceof Change.RolledBack rolledBack) {
            end(rolledBack.transaction());
            unended.remove(rolledBack.transaction());
        } else if (change instanceof Change.BrokerStarted) {
            restart();
        }
    }

    @Override
    public void meet(ReadableLog.Gap gap) {
        if (gap.recordKind() == null || gap.recordKind() == LogEvidence.RecordKind.COMMIT) {
            beforeAnyGap.forEach(transaction -> beforeAGap.put(transaction, gap.first()));
            beforeAnyGap.clear();
        }
    }

    private void end(long transaction) {
        beforeAnyGap.remove(transaction);
        beforeAGap.remove(transaction);
    }

    private void restart() {
        unended.putAll(beforeAGap);
        beforeAGap.clear();
        beforeAnyGap.clear();
    }
}
