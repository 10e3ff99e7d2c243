package io.waybill.core.engine;

import io.waybill.core.record.BacklogDefinition;
import org.jspecify.annotations.Nullable;

/** Says whether a link that is down is why a message waits. */
@FunctionalInterface
public interface Outages {

    /**
     * A whole sentence, or null if no link is to blame.
     *
     * @param account null for a backlog that has no consumer; otherwise the account of a loan that holds things up
     */
    @Nullable
    String explain(BacklogDefinition backlog, @Nullable String account);
}
