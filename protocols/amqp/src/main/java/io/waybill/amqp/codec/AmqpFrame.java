package io.waybill.amqp.codec;

import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.types.security.SaslPerformative;
import org.apache.qpid.protonj2.types.transport.Performative;

/** What the broker sends. */
public sealed interface AmqpFrame {

    enum Signal implements AmqpFrame {
        SASL_HEADER,
        AMQP_HEADER,
        EMPTY
    }

    record Sasl(SaslPerformative body) implements AmqpFrame {}

    record Control(int channel, Performative body) implements AmqpFrame {}

    /** A delivery, or a part of it. The delivery's id is its tag too. */
    record Part(int channel, long handle, int deliveryId, boolean settled, ProtonBuffer payload, int offset, int length)
            implements AmqpFrame {

        /** The most that the frame takes beside its payload. */
        public static final int OVERHEAD_BYTES = 48;

        boolean isLast() {
            return offset + length == payload.getReadableBytes();
        }
    }

    default int estimatedBytes() {
        return Part.OVERHEAD_BYTES + (this instanceof Part part ? part.length : 0);
    }
}
