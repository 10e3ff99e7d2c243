package io.waybill.core.engine;

import io.waybill.core.message.Message;

/** Where a browser's messages go. Calls come during {@link Engine#turn}, and {@link ClientLink#flush} follows. */
public interface BrowserLink {

    void show(Presentation presentation, Message message);

    /** There are no more. The browser is closed. */
    void end();
}
