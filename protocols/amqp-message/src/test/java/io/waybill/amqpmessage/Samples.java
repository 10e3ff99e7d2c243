package io.waybill.amqpmessage;

import io.waybill.body.MessageFormats;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import java.util.HexFormat;
import java.util.Map;
import java.util.zip.DataFormatException;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;

/** Makes and reads encoded messages with ProtonJ2's own section codecs, which the product does not use. */
final class Samples {

    static final Destination QUEUE = Destination.queue("orders");
    static final long NOW_MS = 1_800_000_000_000L;
    static final String LINK = "qpid-jms:sender:ID:shop:1:2:3:queue://orders";

    private static final int MAX_INFLATED_BYTES = 1000;

    private Samples() {}

    /** A byte array among the sections is taken as it is. */
    static byte[] encode(Object... sections) {
        var buffer = new ProtonByteArrayBuffer();
        Encoder encoder = CodecFactory.getDefaultEncoder();
        for (Object section : sections) {
            if (section instanceof byte[] encoded) {
                buffer.writeBytes(encoded);
            } else {
                encoder.writeObject(buffer, encoder.newEncoderState(), section);
            }
        }
        return bytesOf(buffer);
    }

    static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    static MessageAnnotations annotations(String key, Object value) {
        return new MessageAnnotations(Map.of(Symbol.valueOf(key), value));
    }

    static Message read(Object... sections) throws Refusal {
        return new AmqpMessageReader(LINK).read(encode(sections), QUEUE, NOW_MS);
    }

    static Message canonical(Object... sections) throws Refusal {
        return MessageFormats.canonical(read(sections));
    }

    static byte[] deliver(Message message) throws DataFormatException {
        return deliver(new OutboundAmqpMessage(message, message.destination(), null, 0, null));
    }

    static byte[] deliver(OutboundAmqpMessage delivery) throws DataFormatException {
        return bytesOf(delivery.encode(NOW_MS, MAX_INFLATED_BYTES));
    }

    /** Null if there is none of that type. */
    static <T> T section(byte[] encoded, Class<T> type) {
        ProtonBuffer buffer = new ProtonByteArrayBuffer().writeBytes(encoded);
        Decoder decoder = CodecFactory.getDefaultDecoder();
        while (buffer.isReadable()) {
            Object section = decoder.readObject(buffer, decoder.newDecoderState());
            if (type.isInstance(section)) {
                return type.cast(section);
            }
        }
        return null;
    }

    private static byte[] bytesOf(ProtonBuffer buffer) {
        byte[] bytes = new byte[buffer.getReadableBytes()];
        buffer.readBytes(bytes, 0, bytes.length);
        return bytes;
    }
}
