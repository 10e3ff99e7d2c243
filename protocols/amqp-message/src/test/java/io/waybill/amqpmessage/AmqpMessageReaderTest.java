package io.waybill.amqpmessage;

import static io.waybill.amqpmessage.Samples.LINK;
import static io.waybill.amqpmessage.Samples.NOW_MS;
import static io.waybill.amqpmessage.Samples.QUEUE;
import static io.waybill.amqpmessage.Samples.annotations;
import static io.waybill.amqpmessage.Samples.encode;
import static io.waybill.amqpmessage.Samples.hex;
import static io.waybill.amqpmessage.Samples.read;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Decimal32;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnsignedByte;
import org.apache.qpid.protonj2.types.UnsignedInteger;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.UnsignedShort;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.ApplicationProperties;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.Footer;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("JavaUtilDate") // It is what ProtonJ2 encodes as a timestamp.
class AmqpMessageReaderTest {

    @Test
    void theHeadersAreThoseThatTheBrokerActsOn() throws Refusal {
        Message message = read(
                new Header().setDurable(true).setPriority((byte) 200).setTimeToLive(5000),
                new MessageAnnotations(Map.of(
                        Symbol.valueOf("x-opt-jms-reply-to"),
                        (byte) 1,
                        Symbol.valueOf("x-opt-delivery-time"),
                        new Date(NOW_MS + 9))),
                new Properties()
                        .setReplyTo("answers")
                        .setSubject("car")
                        .setCorrelationId("order 7")
                        .setGroupId("Saab")
                        .setGroupSequence(-1)
                        .setCreationTime(17L)
                        .setUserId("ann".getBytes(UTF_8)));

        assertThat(message)
                .usingRecursiveComparison()
                .isEqualTo(Message.builder(message.id(), QUEUE)
                        .persistent(true)
                        .priority(9)
                        .expiresAtMs(NOW_MS + 5000)
                        .deliveryTimeMs(NOW_MS + 9)
                        .replyTo(Destination.topic("answers"))
                        .type("car")
                        .correlationId("order 7")
                        .group("Saab")
                        .groupSequence(-1)
                        .timestampMs(17)
                        .userId("ann")
                        .body(message.body())
                        .build());
    }

    @Test
    void aDelayBecomesADeliveryTimeAndAnAbsoluteExpiryBeatsTheTimeToLive() throws Refusal {
        Message message = read(
                new Header().setTimeToLive(5),
                annotations("x-opt-delivery-delay", 70L),
                new Properties().setAbsoluteExpiryTime(NOW_MS + 900));

        assertThat(message.deliveryTimeMs()).isEqualTo(NOW_MS + 70);
        assertThat(message.expiresAtMs()).isEqualTo(NOW_MS + 900);
    }

    @Test
    void theRelayGoesByTheToAddress() throws Refusal {
        var reader = new AmqpMessageReader("relay");

        assertThat(reader.read(
                                encode(annotations("x-opt-jms-dest", (byte) 1), new Properties().setTo("prices")),
                                null,
                                0)
                        .destination())
                .isEqualTo(Destination.topic("prices"));
        assertThat(reader.read(encode(new Properties().setTo("queue://temp-queue://ID:a:1")), null, 0)
                        .destination())
                .isEqualTo(new Destination(Destination.Kind.TEMPORARY_QUEUE, "ID:a:1"));
        assertThatThrownBy(() -> reader.read(encode(new Header()), null, 0))
                .hasMessageContaining("needs a 'to' address");
    }

    @Test
    void aResendByQpidJmsHasTheSameIdOnItsNewLink() throws Refusal {
        Properties sent = new Properties().setMessageId("ID:shop:1:2:3-41");

        assertThat(read(sent).id()).isEqualTo(new MessageId("ID:shop:1:2:3", 41, "ID:shop:1:2:3-41"));
        assertThat(new AmqpMessageReader("qpid-jms:sender:shop:1:2:3:null")
                        .read(encode(sent), QUEUE, 0)
                        .id())
                .isEqualTo(read(sent).id());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ID:other:1:2:3-41",
                "ID:shop:1:2-41",
                "ID:shop:1:2:3-041",
                "ID:shop:1:2:3-",
                "ID:shop:1:2:3-4x",
                "ID:shop:1:2:3-99999999999999999999",
                "order-41"
            })
    void noOtherIdMarksAResend(String id) throws Refusal {
        var reader = new AmqpMessageReader(LINK);
        byte[] encoded = encode(new Properties().setMessageId(id));

        MessageId first = reader.read(encoded, QUEUE, 0).id();

        assertThat(first.producer()).startsWith(MessageId.MINTED_PREFIX);
        assertThat(first.sameMessage(reader.read(encoded, QUEUE, 0).id())).isFalse();
    }

    @Test
    void aMessageOfQpidJmsThatAnotherProgramPassesOnIsNoResend() throws Refusal {
        byte[] encoded = encode(new Properties().setMessageId("ID:shop:1:2:3-41"));

        assertThat(new AmqpMessageReader("shovel").read(encoded, QUEUE, 0).id().producer())
                .startsWith(MessageId.MINTED_PREFIX);
    }

    @Test
    void everyPropertyHasAJmsType() throws Refusal {
        Map<String, Object> sent = new LinkedHashMap<>();
        sent.put("ubyte", UnsignedByte.valueOf((byte) 200));
        sent.put("ushort", UnsignedShort.valueOf((short) 7));
        sent.put("uint", UnsignedInteger.valueOf(4_000_000_000L));
        sent.put("ulong", UnsignedLong.valueOf(-1L));
        sent.put("symbol", Symbol.valueOf("s"));
        sent.put("uuid", new UUID(0, 1));
        sent.put("time", new Date(5));
        sent.put("binary", new Binary(new byte[] {1}));
        sent.put("decimal", new Decimal32(7));
        sent.put("array", new int[] {1, 2});
        sent.put("none", null);

        Message message = read(
                annotations("x-trace", "t"),
                new Properties().setContentType("text/csv"),
                new ApplicationProperties(sent),
                new Footer(Map.of(Symbol.valueOf("sum"), 1)));

        assertThat(PropertyMap.decode(message.properties()))
                .containsOnly(
                        entry("ubyte", (short) 200),
                        entry("ushort", (short) 7),
                        entry("uint", 4_000_000_000L),
                        entry("ulong", "18446744073709551615"),
                        entry("symbol", "s"),
                        entry("uuid", "00000000-0000-0000-0000-000000000001"),
                        entry("time", 5L),
                        entry("binary", new byte[] {1}),
                        entry("decimal", hex("74 00000007")),
                        entry("array", List.of(1, 2)),
                        entry("none", null),
                        entry("JMS_AMQP_MA_x-trace", "t"),
                        entry("JMS_AMQP_FT_sum", 1),
                        entry("JMS_AMQP_ContentType", "text/csv"));
    }

    @Test
    void theBrokersOwnPropertiesAreTakenAsClassicTakesThem() throws Refusal {
        Message message = read(
                annotations("x-opt-delivery-cron", "0 * * * *"),
                new ApplicationProperties(Map.of("JMSXGroupID", "Saab")));

        assertThat(message.group()).isEqualTo("Saab");
        assertThat(PropertyMap.get(message.properties(), "AMQ_SCHEDULED_CRON")).isEqualTo("0 * * * *");
    }

    static Stream<Arguments> refused() {
        Object nested = 1;
        for (int i = 0; i < 31; i++) {
            nested = List.of(nested);
        }
        Map<String, Object> many = new LinkedHashMap<>();
        for (int i = 0; i <= PropertyMap.MAX_ENTRIES; i++) {
            many.put("p" + i, null);
        }
        return Stream.of(
                arguments(hex("a1 01 41"), Refusal.Kind.UNSUPPORTED, "in no section"),
                arguments(hex("00 53 79 40"), Refusal.Kind.UNSUPPORTED, "section of an unknown kind"),
                arguments(hex("00 53 75 b0 7fffffff 00"), Refusal.Kind.UNSUPPORTED, "longer than the message"),
                arguments(hex("00 53 75 a1 00"), Refusal.Kind.UNSUPPORTED, "data section has the wrong type"),
                arguments(hex("00 53 77 01"), Refusal.Kind.UNSUPPORTED, "not valid AMQP"),
                arguments(hex("00 53 70 c0 03 01 54 01"), Refusal.Kind.UNSUPPORTED, "durable field has the wrong type"),
                arguments(
                        hex("00 53 74 c1 04 02 54 01 40"),
                        Refusal.Kind.UNSUPPORTED,
                        "name of a property is not a string"),
                arguments(
                        encode(new AmqpValue<>(1), new Header()),
                        Refusal.Kind.UNSUPPORTED,
                        "header section follows its amqp-value section"),
                arguments(
                        encode(new Data(new byte[1]), new AmqpValue<>(1)),
                        Refusal.Kind.UNSUPPORTED,
                        "follows its data section"),
                arguments(
                        encode(new Properties().setSubject("x".repeat(16_385))),
                        Refusal.Kind.NO_ROOM,
                        "subject has more than 16384 characters"),
                arguments(encode(new ApplicationProperties(many)), Refusal.Kind.NO_ROOM, "more than 65536 entries"),
                arguments(
                        encode(new ApplicationProperties(Map.of("big", "x".repeat(PropertyMap.MAX_BYTES)))),
                        Refusal.Kind.NO_ROOM,
                        "takes more than 16777216 bytes"),
                arguments(
                        encode(new ApplicationProperties(Map.of("deep", List.of(nested)))),
                        Refusal.Kind.NO_ROOM,
                        "nest more than 32 deep"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("refused")
    void aRefusalNamesTheFault(byte[] encoded, Refusal.Kind kind, String words) {
        assertThatThrownBy(() -> read((Object) encoded))
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        Refusal.class, refusal -> assertThat(refusal.kind()).isEqualTo(kind));
    }
}
