package io.waybill.core.status;

import io.waybill.core.message.Destination;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An XA branch that is prepared and waits for its decision.
 *
 * @param user who began it
 * @param sends how many messages a commit places, counted once for each queue or subscription
 * @param destinations where it sends to or has acknowledged from
 */
public record BranchStatus(
        String name,
        @Nullable String user,
        long preparedAtMs,
        long sends,
        long acknowledgements,
        List<Destination> destinations) {}
