package io.waybill.server.cli.migrate;

import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import java.io.IOException;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.jspecify.annotations.Nullable;

/**
 * The ids under which one source's messages travel, so that Waybill recognises exactly those that a killed run had
 * already stored. Applications go on seeing the old id, as the new one's text.
 *
 * <p>The old id itself would not do. Waybill knows an id once for the whole broker, but one id can be on several queues
 * and subscriptions. It remembers 1,024 runs of a producer's sequences, but priorities and dead letters scatter those.
 * And it forgets the oldest producers, which one application can make by the thousand. So the new producer is a hash of
 * the source, the old producer and a block of sequences too short to have more runs than that, and it has the form of an
 * idempotency key, which JMS producers cannot crowd out. Nothing in it depends on the run or on the order of delivery.
 */
final class MigrationIds {

    private static final int SEQUENCES_PER_BLOCK = 2048;

    private final MigrationSource source;

    MigrationIds(MigrationSource source) {
        this.source = source;
    }

    MessageId of(Message message) throws IOException {
        MessageId old = message.getMessageId();
        long block = Math.floorDiv(old.getProducerSequenceId(), SEQUENCES_PER_BLOCK);
        // Each subscription's copy of a topic message can come to one dead-letter queue, under the same id.
        long arrivalMs = isDeadLetter(message) ? message.getBrokerInTime() : 0;
        String key = measured(source.clientId()) + measured(source.name()) + old.getProducerId() + " " + block + " "
                + arrivalMs;
        // A wildcard subscription gets one id twice from a send to two topics.
        Destination destination = source.isQueue()
                ? Destination.queue(source.destination())
                : Destination.topic(message.getDestination().getPhysicalName());
        return keyed(
                destination,
                key,
                old.getProducerSequenceId(),
                old.getTextView() != null ? old.getTextView() : old.toString());
    }

    /** Classic does not tell a scheduled message's own id, so it gets that of its job. */
    static MessageId ofJob(String jobId) {
        return keyed(SystemQueues.SCHEDULE, jobId, 1, jobId);
    }

    private static MessageId keyed(Destination destination, String key, long sequence, String text) {
        String producer =
                io.waybill.core.message.MessageId.forKey(null, destination, key).producer();

        ProducerId unnumbered = new ProducerId();
        unnumbered.setConnectionId(producer.substring(0, producer.length() - ":0:0".length()));
        MessageId id = new MessageId(unnumbered, sequence);
        id.setTextView(text);
        return id;
    }

    static boolean isDeadLetter(Message message) throws IOException {
        return message.getOriginalDestination() != null
                && (message.getProperty(ActiveMQMessage.DLQ_DELIVERY_FAILURE_CAUSE_PROPERTY) != null
                        || message.getProperty("originalExpiration") != null);
    }

    private static String measured(@Nullable String text) {
        return text == null ? "" : text.length() + ":" + text;
    }
}
