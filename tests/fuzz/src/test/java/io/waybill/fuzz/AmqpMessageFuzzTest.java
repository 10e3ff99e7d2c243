package io.waybill.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.waybill.amqpmessage.AmqpMessageReader;
import io.waybill.amqpmessage.OutboundAmqpMessage;
import io.waybill.body.MessageFormats;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Decimal32;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.AmqpSequence;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.ApplicationProperties;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.Footer;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.junit.jupiter.params.provider.MethodSource;

/** The input is the payload of one AMQP delivery. It is refused, or every kind of consumer can be given it. */
class AmqpMessageFuzzTest {

    private static final Destination QUEUE = Destination.queue("q");

    @SuppressWarnings("JavaUtilDate") // It is what ProtonJ2 encodes as a timestamp.
    static Stream<byte[]> seeds() {
        List<Object> values = List.of(
                true,
                'c',
                3,
                4L,
                6d,
                "é📦",
                Symbol.valueOf("s"),
                new Binary(new byte[] {7}),
                new Date(1),
                new UUID(1, 2),
                UnsignedLong.valueOf(-1L),
                new int[] {1, 2},
                new String[] {"a"},
                Map.of("deep", List.of()));
        return Stream.of(
                        new Data(new byte[] {1}),
                        new AmqpValue<>("text"),
                        new AmqpValue<>(Map.of("all", values)),
                        new AmqpValue<>(new Decimal32(1)),
                        new AmqpSequence<>(values))
                .map(body -> encode(
                        new Header().setDurable(true).setTimeToLive(9),
                        new MessageAnnotations(Map.of(
                                Symbol.valueOf("x-opt-jms-msg-type"),
                                (byte) 5,
                                Symbol.valueOf("x-opt-delivery-delay"),
                                1L)),
                        new Properties()
                                .setMessageId("ID:c:1:1:1-1")
                                .setCorrelationId(new UUID(1, 2))
                                .setReplyTo("topic://r")
                                .setContentType("text/plain; charset=utf-16")
                                .setGroupId("g"),
                        new ApplicationProperties(Map.of("all", values)),
                        body,
                        new Footer(Map.of(Symbol.valueOf("sum"), 1))));
    }

    @MethodSource("seeds")
    @FuzzTest
    void aMessageIsRefusedOrReachesEveryConsumer(byte[] input) throws Exception {
        AllocationLimit.staysInProportion(input, AmqpMessageFuzzTest::passOn);
    }

    private static void passOn(byte[] input) throws Exception {
        Message message;
        try {
            message = read(input);
        } catch (Refusal refused) {
            // A bridge brings one that has not been read here.
            MessageFormats.canonical(Message.builder(new MessageId("p", 1), QUEUE)
                    .body(Body.encoded(Body.AMQP, input))
                    .build());
            return;
        }
        Message converted = MessageFormats.canonical(message);
        PropertyMap.validate(converted.properties());
        DeliverabilityCheck.reachEveryKindOfConsumer(message);

        Message again = read(bytesOf(new OutboundAmqpMessage(message, QUEUE, null, 1, null).encode(0, 0)));
        assertThat(again.properties()).isEqualTo(message.properties());
        assertThat(again.id().text()).isEqualTo(message.id().text());
        if (!Arrays.equals(converted.body().bytes(), input)) {
            assertThat(MessageFormats.canonical(again).body().bytes())
                    .isEqualTo(converted.body().bytes());
        }
    }

    private static Message read(byte[] encoded) throws Refusal {
        return new AmqpMessageReader("qpid-jms:sender:ID:c:1:1:1:q").read(encoded, QUEUE, 0);
    }

    private static byte[] encode(Object... sections) {
        var buffer = new ProtonByteArrayBuffer();
        Encoder encoder = CodecFactory.getDefaultEncoder();
        Stream.of(sections).forEach(section -> encoder.writeObject(buffer, encoder.newEncoderState(), section));
        return bytesOf(buffer);
    }

    private static byte[] bytesOf(ProtonBuffer buffer) {
        byte[] bytes = new byte[buffer.getReadableBytes()];
        buffer.readBytes(bytes, 0, bytes.length);
        return bytes;
    }
}
