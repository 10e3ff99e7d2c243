package io.waybill.core.engine.api;

import io.waybill.core.engine.Engine;
import io.waybill.core.message.Destination;

/** Hears of temporary destinations. Calls come during {@link Engine#turn}, and {@link SessionListener#flush} follows. */
@FunctionalInterface
public interface TemporaryListener {

    void changed(Destination destination, String ownerConnectionId, boolean exists);
}
