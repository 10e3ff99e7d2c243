package io.waybill.core.message;

import org.jspecify.annotations.Nullable;

/** Collects the fields of a {@link Message}, which says what each means. */
public final class MessageBuilder {

    private MessageId id;
    private Destination destination;
    private boolean persistent;
    private int priority = JmsHeader.DEFAULT_PRIORITY;
    private long timestampMs;
    private long expiresAtMs;
    private @Nullable String group;
    private int groupSequence;
    private @Nullable String correlationId;
    private @Nullable Destination replyTo;
    private @Nullable String type;
    private @Nullable String userId;
    private byte[] properties = Message.NO_BYTES;
    private byte[] extras = Message.NO_BYTES;
    private Body body = Body.NONE;
    private long deliveryTimeMs;

    MessageBuilder(MessageId id, Destination destination) {
        this.id = id;
        this.destination = destination;
    }

    public MessageBuilder id(MessageId value) {
        id = value;
        return this;
    }

    public MessageBuilder destination(Destination value) {
        destination = value;
        return this;
    }

    public MessageBuilder persistent(boolean value) {
        persistent = value;
        return this;
    }

    public MessageBuilder priority(int value) {
        priority = value;
        return this;
    }

    public MessageBuilder timestampMs(long value) {
        timestampMs = value;
        return this;
    }

    public MessageBuilder expiresAtMs(long value) {
        expiresAtMs = value;
        return this;
    }

    public MessageBuilder group(@Nullable String value) {
        group = value;
        return this;
    }

    public MessageBuilder groupSequence(int value) {
        groupSequence = value;
        return this;
    }

    public MessageBuilder correlationId(@Nullable String value) {
        correlationId = value;
        return this;
    }

    public MessageBuilder replyTo(@Nullable Destination value) {
        replyTo = value;
        return this;
    }

    public MessageBuilder type(@Nullable String value) {
        type = value;
        return this;
    }

    public MessageBuilder userId(@Nullable String value) {
        userId = value;
        return this;
    }

    public MessageBuilder properties(byte[] value) {
        properties = value;
        return this;
    }

    public MessageBuilder extras(byte[] value) {
        extras = value;
        return this;
    }

    public MessageBuilder body(Body value) {
        body = value;
        return this;
    }

    public MessageBuilder deliveryTimeMs(long value) {
        deliveryTimeMs = value;
        return this;
    }

    public Message build() {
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
                extras,
                body,
                deliveryTimeMs);
    }
}
