package io.waybill.core.state;

import io.waybill.core.record.Settlement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A prepared transaction. It outlives connections and restarts, and what it is to settle stays out until it is decided.
 *
 * @param user who began it
 */
public record Branch(
        long transaction, String name, @Nullable String user, long preparedAtMs, List<Settlement> settlements) {

    Branch with(List<Settlement> others) {
        return new Branch(transaction, name, user, preparedAtMs, others);
    }
}
