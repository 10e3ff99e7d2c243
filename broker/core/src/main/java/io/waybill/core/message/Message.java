package io.waybill.core.message;

import org.jspecify.annotations.Nullable;

/**
 * The headers that the broker acts on, and the sender's payload. Nobody writes to its arrays once it exists, so threads
 * share it freely.
 *
 * <p>A body that is not {@linkplain Body#isCanonical canonical} has the sender's own headers and properties in it too.
 * The broker changes only those here, and where the two differ, these hold.
 *
 * @param timestampMs the sender's clock at the send, or 0
 * @param expiresAtMs UTC time from which it is no longer delivered, or 0 for never
 * @param groupSequence below 0 closes the group and 1 starts it afresh; it never reorders
 * @param properties the application's properties as a {@link PropertyMap}; empty for none
 * @param extras the brokers that it has passed and OpenWire's rare fields, in OpenWire's encoding; empty for none
 * @param deliveryTimeMs UTC time before which no consumer gets it, or 0
 */
public record Message(
        MessageId id,
        Destination destination,
        boolean persistent,
        int priority,
        long timestampMs,
        long expiresAtMs,
        @Nullable String group,
        int groupSequence,
        @Nullable String correlationId,
        @Nullable Destination replyTo,
        @Nullable String type,
        @Nullable String userId,
        byte[] properties,
        byte[] extras,
        Body body,
        long deliveryTimeMs) {

    public static final byte[] NO_BYTES = {};

    /** What the fixed fields, the id and the objects around them are taken to cost. */
    private static final int ENVELOPE_BYTES = 200;

    /** How much of the id and the names of destinations that includes. */
    private static final int USUAL_NAME_CHARS = 160;

    /** One without a delivery time, for a decoder that has every field at hand and is to allocate no builder. */
    public Message(
            MessageId id,
            Destination destination,
            boolean persistent,
            int priority,
            long timestampMs,
            long expiresAtMs,
            @Nullable String group,
            int groupSequence,
            @Nullable String correlationId,
            @Nullable Destination replyTo,
            @Nullable String type,
            @Nullable String userId,
            byte[] properties,
            byte[] extras,
            Body body) {
        this(
                id,
                destination,
                persistent,
                priority,
                timestampMs,
                expiresAtMs,
                group,
                groupSequence,
                correlationId,
                replyTo,
                type,
                userId,
                properties,
                extras,
                body,
                0);
    }

    /** It starts as not persistent, of the default priority, and with nothing else. */
    public static MessageBuilder builder(MessageId id, Destination destination) {
        return new MessageBuilder(id, destination);
    }

    public MessageBuilder toBuilder() {
        return builder(id, destination)
                .persistent(persistent)
                .priority(priority)
                .timestampMs(timestampMs)
                .expiresAtMs(expiresAtMs)
                .group(group)
                .groupSequence(groupSequence)
                .correlationId(correlationId)
                .replyTo(replyTo)
                .type(type)
                .userId(userId)
                .properties(properties)
                .extras(extras)
                .body(body)
                .deliveryTimeMs(deliveryTimeMs);
    }

    /** Whether the first release can store it, and take it over a bridge. */
    public boolean fitsFirstFormat() {
        return body.isCanonical() && deliveryTimeMs == 0;
    }

    /** The size that counts against limits: close to what it takes on disk or on the heap. */
    public int size() {
        int names = id.producer().length()
                + length(id.text())
                + destination.name().length()
                + (replyTo == null ? 0 : replyTo.name().length());
        return ENVELOPE_BYTES
                + Math.max(0, names - USUAL_NAME_CHARS)
                + properties.length
                + extras.length
                + body.length()
                + length(group)
                + length(correlationId)
                + length(type)
                + length(userId);
    }

    /** All but the payload, which is what the log keeps of a message that lives in memory. */
    public Message withoutBody() {
        return new Message(
                id,
                destination,
                persistent,
                priority,
                timestampMs,
                expiresAtMs,
                group,
                groupSequence,
                correlationId,
                replyTo,
                type,
                userId,
                properties,
                NO_BYTES,
                Body.NONE,
                0);
    }

    /** The same content as the broker presents it after a move or a failure. */
    public Message amended(MessageId newId, Destination newDestination, long newExpiresAtMs, byte[] newProperties) {
        return new Message(
                newId,
                newDestination,
                persistent,
                priority,
                timestampMs,
                newExpiresAtMs,
                group,
                groupSequence,
                correlationId,
                replyTo,
                type,
                userId,
                newProperties,
                extras,
                body,
                deliveryTimeMs);
    }

    /** With what the broker vouches for in place of what the sender claimed. */
    public Message stamped(long newTimestampMs, long newExpiresAtMs, @Nullable String newUserId) {
        return new Message(
                id,
                destination,
                persistent,
                priority,
                newTimestampMs,
                newExpiresAtMs,
                group,
                groupSequence,
                correlationId,
                replyTo,
                type,
                newUserId,
                properties,
                extras,
                body,
                deliveryTimeMs);
    }

    public Message sentTo(Destination other) {
        return other.equals(destination) ? this : amended(id, other, expiresAtMs, properties);
    }

    public Message withId(MessageId other) {
        return other.equals(id) ? this : amended(other, destination, expiresAtMs, properties);
    }

    public Message withProperties(byte[] others) {
        return amended(id, destination, expiresAtMs, others);
    }

    private static int length(@Nullable String text) {
        return text == null ? 0 : text.length();
    }

    @Override
    public String toString() {
        return id + " for " + destination;
    }
}
