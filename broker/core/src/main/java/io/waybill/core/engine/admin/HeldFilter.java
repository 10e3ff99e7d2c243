package io.waybill.core.engine.admin;

import io.waybill.core.message.Message;
import io.waybill.core.state.Entry;

/** What a search among the broker's messages looks for. It is called on the engine's thread. */
public interface HeldFilter {

    /** Whether a message that one of these records stored can be of use. Both ends count. */
    boolean mayWant(long firstRecord, long lastRecord);

    /** Whether the entry's message is worth reading. */
    boolean mayWant(Entry entry);

    /** The message as it was sent, or what stands in for it if it is damaged. It can come again, for another backlog that holds it. */
    void consider(Entry entry, Message message);
}
