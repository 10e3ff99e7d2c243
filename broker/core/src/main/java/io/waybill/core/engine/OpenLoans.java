package io.waybill.core.engine;

import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one queue has lent. */
final class OpenLoans {

    private final LongObjectHashMap<Loan> byPosition = new LongObjectHashMap<>(0);
    private final Map<String, Integer> byAccount = new HashMap<>(0);
    private int arrived;

    @Nullable
    Loan at(long position) {
        return byPosition.get(position);
    }

    /** Whether the entry is, for all that an operator cares, on another broker. */
    boolean isAway(long position) {
        Loan loan = arrived == 0 ? null : at(position);
        return loan != null && loan.hasArrived();
    }

    int awayCount() {
        return arrived;
    }

    int countOn(@Nullable String account) {
        return account == null ? 0 : byAccount.getOrDefault(account, 0);
    }

    void opened(Loan loan) {
        byPosition.put(loan.tie.position(), loan);
        byAccount.merge(loan.tie.account(), 1, Integer::sum);
    }

    void arrived() {
        arrived++;
    }

    void ended(Loan loan) {
        byPosition.remove(loan.tie.position());
        byAccount.computeIfPresent(loan.tie.account(), (account, count) -> count == 1 ? null : count - 1);
        arrived -= loan.hasArrived() ? 1 : 0;
    }
}
