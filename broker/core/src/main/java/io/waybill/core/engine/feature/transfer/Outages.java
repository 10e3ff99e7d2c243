package io.waybill.core.engine.feature.transfer;

import io.waybill.core.record.BacklogDefinition;
import org.jspecify.annotations.Nullable;

/** Says whether a link that is down is why a message waits. */
@FunctionalInterface
public interface Outages {

    /**
     * A whole sentence, or null if no link is to blame.
     *
     * @param transfersId null for a backlog that has no consumer; otherwise that of the transfer that holds things up
     */
    @Nullable
    String explain(BacklogDefinition backlog, @Nullable String transfersId);
}
