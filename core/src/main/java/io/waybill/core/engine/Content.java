package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.Entry;
import org.jspecify.annotations.Nullable;

/**
 * An entry's message, with its note worked in.
 *
 * @param originBacklog where a dead letter came from, or 0
 */
record Content(Message message, Delivery.@Nullable DeadLetter deadLetter, int originBacklog) {

    static Content of(Entry entry, LogRecord stored, @Nullable LogRecord note, String brokerId) {
        Message message = ((Change.Stored) stored.change()).message();
        Change moved = note == null ? null : note.change();
        if (note != null && moved instanceof Change.DeadLettered dead) {
            var deadLetter = new Delivery.DeadLetter(dead.origin(), note.reason(), dead.cause(), dead.attempts());
            return new Content(message, deadLetter, dead.entry().backlog());
        }
        if (moved == null && !entry.has(Entry.SEIZED)) {
            return new Content(message, null, 0);
        }
        // A client's duplicate filter may still know the old id, and would turn the message away unseen. Applications
        // go on seeing that id, as the text of a fresh one.
        String producer = brokerId + ":0:" + entry.attempts().deliveries();
        MessageId fresh =
                new MessageId(producer, entry.lastRecord(), message.id().toString());
        Destination destination = moved instanceof Change.Redriven to ? to.destination() : message.destination();
        return new Content(message.amended(fresh, destination, entry.expiresAtMs(), message.properties()), null, 0);
    }
}
