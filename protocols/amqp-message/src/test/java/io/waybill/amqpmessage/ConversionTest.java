package io.waybill.amqpmessage;

import static io.waybill.amqpmessage.Samples.NOW_MS;
import static io.waybill.amqpmessage.Samples.QUEUE;
import static io.waybill.amqpmessage.Samples.annotations;
import static io.waybill.amqpmessage.Samples.canonical;
import static io.waybill.amqpmessage.Samples.deliver;
import static io.waybill.amqpmessage.Samples.encode;
import static io.waybill.amqpmessage.Samples.hex;
import static io.waybill.amqpmessage.Samples.section;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.Payload;
import io.waybill.core.message.PropertyMap;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.DataFormatException;
import java.util.zip.DeflaterOutputStream;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Decimal32;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.AmqpSequence;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.ApplicationProperties;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Between AMQP and the canonical form, which all other protocols read. */
class ConversionTest {

    private static final String TEXT = "größe \0 📦";
    private static final byte[] BYTES = {0, -1};

    static Stream<Arguments> bodies() {
        Body text = Payload.textBody(TEXT.getBytes(UTF_8));
        Body bytes = new Body(Body.Kind.BYTES, false, BYTES);
        Body stream = new Body(Body.Kind.STREAM, false, PropertyMap.encodeValues(List.of(1, "a")));
        return Stream.of(
                arguments(encode(new AmqpValue<>(TEXT)), text),
                arguments(encode(typed("application/json"), new Data(TEXT.getBytes(UTF_8))), text),
                arguments(
                        encode(typed("text/plain; charset=ISO-8859-1"), new Data(hex("f6"))),
                        Payload.textBody("ö".getBytes(UTF_8))),
                arguments(encode(typed("text/plain"), new Data(BYTES)), bytes),
                arguments(encode(typed("text/plain; charset=none"), new Data(BYTES)), bytes),
                arguments(
                        encode(jmsType(3), typed("text/plain"), new Data(hex("41"))),
                        new Body(Body.Kind.BYTES, false, hex("41"))),
                arguments(encode(new AmqpValue<>(42)), Payload.textBody("42".getBytes(UTF_8))),
                arguments(hex("00 53 77 73 0001f4e6"), Payload.textBody("📦".getBytes(UTF_8))),
                arguments(encode(new AmqpValue<>(null)), new Body(Body.Kind.TEXT, false, null)),
                arguments(encode(new Data(hex("00")), new Data(hex("ff"))), bytes),
                arguments(encode(new AmqpValue<>(new Binary(BYTES))), bytes),
                arguments(
                        encode(typed(AmqpBodies.SERIALIZED_OBJECT), new Data(BYTES)),
                        new Body(Body.Kind.OBJECT, false, BYTES)),
                arguments(
                        encode(new AmqpValue<>(Map.of("a", List.of(1)))),
                        new Body(Body.Kind.MAP, false, PropertyMap.encode(Map.of("a", List.of(1))))),
                arguments(encode(new AmqpValue<>(Map.of())), new Body(Body.Kind.MAP, false, null)),
                arguments(encode(new AmqpValue<>(List.of(1, "a"))), stream),
                arguments(encode(new AmqpSequence<>(List.of(1)), new AmqpSequence<>(List.of("a"))), stream),
                arguments(encode(jmsType(0)), Body.NONE));
    }

    @ParameterizedTest
    @MethodSource("bodies")
    void aBodyTakesItsJmsTypeAndKeepsItOnTheWayBack(byte[] sent, Body expected) throws Exception {
        Message converted = canonical((Object) sent);

        assertThat(converted.body()).usingRecursiveComparison().isEqualTo(expected);
        assertThat(canonical((Object) deliver(converted)).body())
                .usingRecursiveComparison()
                .isEqualTo(expected);
    }

    static Stream<byte[]> withoutJmsType() {
        Object nested = 1;
        for (int i = 0; i < 33; i++) {
            nested = List.of(nested);
        }
        return Stream.of(
                encode(new AmqpValue<>(Map.of(1, "a"))),
                encode(new AmqpValue<>(List.of(new Decimal32(1)))),
                hex("00 53 77 00 a3 01 78 54 01"),
                hex("00 53 77 a1 01 ff"),
                encode(new AmqpValue<>(nested)),
                encode(new AmqpValue<>(Collections.nCopies(CanonicalValues.MAX_VALUES, true))));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("withoutJmsType")
    void aBodyWithoutAJmsTypeTravelsInItsOwnEncodingAndComesBackWhole(byte[] sent) throws Exception {
        Message converted = canonical((Object) sent);

        assertThat(converted.body()).usingRecursiveComparison().isEqualTo(new Body(Body.Kind.BYTES, false, sent));
        assertThat(PropertyMap.get(converted.properties(), "JMS_AMQP_NATIVE")).isEqualTo(true);
        byte[] back = deliver(converted);
        assertThat(Arrays.copyOfRange(back, back.length - sent.length, back.length))
                .isEqualTo(sent);
    }

    static Stream<Arguments> ids() {
        return Stream.of(
                arguments("ID:a", "ID:a", "ID:a"),
                arguments("a", "ID:AMQP_NO_PREFIX:a", "a"),
                arguments("ID:AMQP_ULONG:1", "ID:AMQP_STRING:ID:AMQP_ULONG:1", "ID:AMQP_STRING:ID:AMQP_ULONG:1"),
                arguments(
                        UnsignedLong.valueOf(-1L),
                        "ID:AMQP_ULONG:18446744073709551615",
                        "ID:AMQP_ULONG:18446744073709551615"),
                arguments(new Binary(hex("0aff")), "ID:AMQP_BINARY:0AFF", "ID:AMQP_BINARY:0AFF"),
                arguments(new UUID(0, 1), "ID:AMQP_UUID:" + new UUID(0, 1), "ID:AMQP_UUID:" + new UUID(0, 1)));
    }

    @ParameterizedTest
    @MethodSource("ids")
    void anIdReadsAsInQpidJmsAndAReplyCarriesItBackInItsOwnType(Object id, String asId, String asCorrelationId)
            throws Exception {
        Message request = canonical(new Properties().setMessageId(id).setCorrelationId(id));
        Message reply =
                request.toBuilder().correlationId(request.id().toString()).build();

        assertThat(request.id()).hasToString(asId);
        assertThat(request.correlationId()).isEqualTo(asCorrelationId);
        Properties back = section(deliver(reply), Properties.class);
        assertThat(List.of(back.getMessageId(), back.getCorrelationId())).containsOnly(id);
    }

    @Test
    void everyHeaderAndPropertyOfAnotherProtocolReadsTheSameOverAmqp() throws Exception {
        Map<String, Object> properties = new LinkedHashMap<>();
        properties.put("JMS_AMQP_ContentType", "text/csv");
        properties.put("JMS_AMQP_ContentEncoding", "identity");
        properties.put("JMS_AMQP_ReplyToGroupID", "g");
        properties.put("JMS_AMQP_MA_x-a", 1);
        properties.put("JMS_AMQP_FT_sum", 2L);
        properties.put(
                "all",
                Arrays.asList(
                        null, true, (byte) 1, 'c', (short) 2, 3, 4L, 5f, 6d, TEXT, BYTES, Map.of("deep", List.of())));
        Message sent = Message.builder(new MessageId("ID:host:1:1", 7), QUEUE)
                .persistent(true)
                .priority(7)
                .timestampMs(5)
                .expiresAtMs(NOW_MS + 60)
                .deliveryTimeMs(9)
                .group("Saab")
                .groupSequence(-1)
                .correlationId("ID:AMQP_UUID:broken")
                .replyTo(new Destination(Destination.Kind.TEMPORARY_TOPIC, "ID:c:1"))
                .type("car")
                .userId("ann")
                .properties(PropertyMap.encode(properties))
                .build();

        byte[] delivered = deliver(sent);

        Message received = canonical((Object) delivered);
        assertThat(received)
                .usingRecursiveComparison()
                .ignoringFields("id", "correlationId")
                .isEqualTo(sent);
        assertThat(received.id()).hasToString("ID:host:1:1:7");
        assertThat(section(delivered, Properties.class).getCorrelationId()).isEqualTo("ID:AMQP_UUID:broken");
        assertThat(section(delivered, ApplicationProperties.class).getValue()).containsOnlyKeys("all");
    }

    @Test
    void aCompressedBodyIsInflatedUpToTheLimit() throws Exception {
        assertThat(section(deliver(with(deflated(1000))), AmqpValue.class).getValue())
                .isEqualTo("x".repeat(1000));
        assertThatThrownBy(() -> deliver(with(deflated(1001)))).hasMessage("it inflates to more than 1000 bytes");
    }

    @Test
    void aBodyThatAmqpCannotHoldIsRefusedAndNotEmptied() {
        assertThatThrownBy(() -> deliver(with(new Body(Body.Kind.BLOB, false, null))))
                .hasMessageContaining("blob");
        assertThatThrownBy(() -> deliver(with(new Body(Body.Kind.MAP, false, BYTES))))
                .isInstanceOf(DataFormatException.class);
        assertThatThrownBy(() -> deliver(with(new Body(Body.Kind.TEXT, false, hex("00000001 ff")))))
                .hasMessageContaining("not text");
    }

    @Test
    void theContentOfAPlainMessageArrivesAsBytes() throws Exception {
        assertThat(section(deliver(with(new Body(Body.Kind.NONE, false, BYTES))), Data.class)
                        .getValue())
                .isEqualTo(BYTES);
    }

    private static Body deflated(int chars) throws IOException {
        var deflated = new ByteArrayOutputStream();
        try (var out = new DeflaterOutputStream(deflated)) {
            out.write(Payload.textBody("x".repeat(chars).getBytes(UTF_8)).bytes());
        }
        return new Body(Body.Kind.TEXT, true, deflated.toByteArray());
    }

    private static Message with(Body body) {
        return Message.builder(new MessageId("ID:p", 1), QUEUE).body(body).build();
    }

    private static Properties typed(String contentType) {
        return new Properties().setContentType(contentType);
    }

    private static MessageAnnotations jmsType(int code) {
        return annotations("x-opt-jms-msg-type", (byte) code);
    }
}
