package io.waybill.core.engine;

import io.waybill.core.message.Destination;

/** Hears of temporary destinations. Calls come during {@link Engine#turn}, and {@link ClientLink#flush} follows. */
@FunctionalInterface
public interface TemporaryListener {

    void changed(Destination destination, String ownerConnectionId, boolean exists);
}
