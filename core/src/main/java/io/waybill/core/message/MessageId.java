package io.waybill.core.message;

import org.jspecify.annotations.Nullable;

/**
 * A message's identity, chosen by its sender.
 *
 * @param producer unique among all producers, ever, such as {@code ID:host-41234-1700000000000-1:1:1:1}
 * @param sequence counts that producer's messages, across destinations
 * @param text what applications see as the id, where that is not {@code producer:sequence}
 */
public record MessageId(
        String producer, long sequence, @Nullable String text) {

    public MessageId(String producer, long sequence) {
        this(producer, sequence, null);
    }

    /** Whether both name the same message. The text takes no part, as in the clients. */
    public boolean sameMessage(MessageId other) {
        return sequence == other.sequence && producer.equals(other.producer);
    }

    @Override
    public String toString() {
        return text != null ? text : producer + ":" + sequence;
    }
}
