package io.waybill.amqpmessage;

import io.waybill.body.MessageFormats;
import io.waybill.body.StructuredBodies;
import io.waybill.core.engine.api.DeliveryInfo;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.record.DeadLetter;
import java.util.zip.DataFormatException;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.jspecify.annotations.Nullable;

/** One delivery of a message to an AMQP receiver. Make it on the engine's thread, and encode it on any. */
public record OutboundAmqpMessage(
        Message message,
        Destination destination,
        @Nullable Destination originalDestination,
        int redeliveries,
        @Nullable DeadLetter deadLetter) {

    private static final int MAX_QUICKLY_CONVERTED_BYTES = 16 << 10;
    private static final int MAX_QUICKLY_COPIED_BYTES = 4 << 20;

    public static OutboundAmqpMessage of(DeliveryInfo delivery, Message message) {
        return new OutboundAmqpMessage(
                message,
                delivery.destination(),
                delivery.originalDestination(),
                delivery.redeliveries(),
                delivery.deadLetter());
    }

    /** Whether {@link #encode} takes too long for a socket's thread. */
    public boolean isSlowToEncode() {
        Body body = message.body();
        return body.compressed()
                || (body.format() != Body.AMQP && MessageFormats.isSlowToConvert(message))
                || message.properties().length + (StructuredBodies.includes(body) ? body.length() : 0)
                        > MAX_QUICKLY_CONVERTED_BYTES
                || body.length() > MAX_QUICKLY_COPIED_BYTES;
    }

    /**
     * The bytes to transfer. They are on the heap, need no release, and may be the stored message's own.
     *
     * @throws DataFormatException if the body has no AMQP form, with the cause under which to reject the delivery
     */
    public ProtonBuffer encode(long nowMs, int maxInflatedBytes) throws DataFormatException {
        try {
            return new AmqpMessageWriter(this, nowMs, maxInflatedBytes).write();
        } catch (IllegalArgumentException e) {
            // Only a bridge can have brought an AMQP message that was never read here.
            throw new DataFormatException(e.getMessage());
        }
    }
}
