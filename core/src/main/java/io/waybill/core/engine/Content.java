package io.waybill.core.engine;

import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import org.jspecify.annotations.Nullable;

/**
 * An entry's message, with its note worked in.
 *
 * @param originBacklog where a dead letter came from, or 0
 */
record Content(Message message, Delivery.@Nullable DeadLetter deadLetter, int originBacklog) {

    static Content of(LogRecord stored, @Nullable LogRecord note, String brokerId) {
        Message message = ((Change.Stored) stored.change()).message();
        if (note == null) {
            return new Content(message, null, 0);
        }
        if (note.change() instanceof Change.DeadLettered dead) {
            var deadLetter = new Delivery.DeadLetter(dead.origin(), note.reason(), dead.cause(), dead.attempts());
            return new Content(message, deadLetter, dead.entry().backlog());
        }
        // A client's duplicate filter would turn the old id away. Applications go on seeing it, as the text.
        MessageId fresh =
                new MessageId(brokerId + ":0:0", note.sequence(), message.id().toString());
        return new Content(redriven(message, fresh), null, 0);
    }

    private static Message redriven(Message message, MessageId id) {
        return new Message(
                id,
                message.destination(),
                message.persistent(),
                message.priority(),
                message.timestampMs(),
                0,
                message.group(),
                message.groupSequence(),
                message.correlationId(),
                message.replyTo(),
                message.type(),
                message.userId(),
                message.properties(),
                message.extras(),
                message.body());
    }
}
