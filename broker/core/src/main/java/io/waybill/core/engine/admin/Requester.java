package io.waybill.core.engine.admin;

import io.waybill.core.port.Rights;
import org.jspecify.annotations.Nullable;

/**
 * Who asks for messages to be moved or redriven. Both put messages straight on a queue, so only an operator may use them
 * to get past what a send would meet there.
 *
 * @param who the actor, for the trace
 */
public record Requester(String who, @Nullable String user, Rights rights) {

    /** One whom nothing limits. */
    public Requester(String who) {
        this(who, null, Rights.ALL);
    }
}
