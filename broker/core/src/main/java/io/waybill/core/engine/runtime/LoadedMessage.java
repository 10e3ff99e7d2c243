package io.waybill.core.engine.runtime;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.record.Change;
import io.waybill.core.record.DeadLetter;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.Entry;
import org.jspecify.annotations.Nullable;

/**
 * An entry's message, with its note worked in.
 *
 * @param destination what its JMSDestination is where it lies now
 * @param originalDestination where it was before, if it is a copy or a dead letter
 * @param originBacklog where a dead letter came from, or 0
 */
public record LoadedMessage(
        Message message,
        Destination destination,
        @Nullable Destination originalDestination,
        @Nullable DeadLetter deadLetter,
        int originBacklog) {

    /** {@code holder} is the destination of the entry's backlog. */
    static LoadedMessage of(
            Destination holder, Entry entry, LogRecord record, @Nullable LogRecord note, String brokerId) {
        Change.Stored stored = (Change.Stored) record.change();
        Message message = stored.message();
        if (note != null && note.change() instanceof Change.DeadLettered dead) {
            Destination origin = dead.origin().isTopic() ? message.destination() : dead.origin();
            var deadLetter =
                    new DeadLetter(origin, note.reason(), dead.cause(), dead.attempts(), message.expiresAtMs());
            MessageId id = freshId(message, entry, brokerId);
            message = message.amended(id, message.destination(), entry.expiresAtMs(), message.properties());
            return new LoadedMessage(
                    message, holder, origin, deadLetter, dead.entry().backlog());
        }
        Destination original = stored.sentTo();
        if (!holder.equals(message.destination()) && !holder.isTopic() && !SystemQueues.includes(holder)) {
            original = original == null && note == null ? message.destination() : original;
            message = message.sentTo(holder);
        }
        if (note != null) {
            MessageId id = freshId(message, entry, brokerId);
            message = message.amended(id, message.destination(), entry.expiresAtMs(), message.properties());
        }
        return new LoadedMessage(
                message, message.destination(), original, note == null ? MigratedDeadLetter.of(stored) : null, 0);
    }

    /**
     * A duplicate filter in a client or in another broker may know the old id, from this message's last queue or from
     * another copy of it. Applications go on seeing that id, as the text of this one.
     */
    private static MessageId freshId(Message message, Entry entry, String brokerId) {
        return new MessageId(brokerId + ":0:0", entry.lastRecord(), message.id().toString());
    }
}
