package io.waybill.core.engine.api;

import io.waybill.core.message.Message;

/** Where a browser's messages go. Calls come during the engine's turn, and {@link SessionListener#flush} follows. */
public interface BrowserListener {

    void show(DeliveryInfo presentation, Message message);

    /** There are no more. The browser is closed. */
    void end();
}
