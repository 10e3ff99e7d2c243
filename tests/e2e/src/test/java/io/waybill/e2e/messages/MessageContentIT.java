package io.waybill.e2e.messages;

import static io.waybill.support.client.Messages.deliveryCount;
import static io.waybill.support.client.Messages.group;
import static io.waybill.support.client.Messages.redelivered;
import static io.waybill.support.client.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bodies, properties and headers arrive as they were sent. */
class MessageContentIT extends EndToEnd {

    private static final Map<String, Object> EVERY_TYPE = Map.of(
            "aBoolean",
            true,
            "aByte",
            Byte.MIN_VALUE,
            "aShort",
            Short.MIN_VALUE,
            "anInt",
            Integer.MAX_VALUE,
            "aLong",
            Long.MIN_VALUE,
            "aFloat",
            1.5f,
            "aDouble",
            Math.PI,
            "aString",
            "Göteborg 東京",
            "anEmptyString",
            "",
            "aLongString",
            "x".repeat(40_000));

    @ParameterizedTest
    @CsvSource({
        "V6_3_3, V6_3_3, false", "V6_3_3, V6_3_3, true",
        "V6_3_3, V5_15_12, false", "V5_15_12, V6_3_3, true",
        "V6_3_3, V5_8_0, true", "V5_8_0, V6_3_3, false",
        "V5_8_0, V5_15_12, true", "V5_15_12, V5_8_0, false"
    })
    void everyBodyTypePassesBetweenClientVersions(ClientVersion from, ClientVersion to, boolean compressed)
            throws Exception {
        TextSender sender = client().version(from)
                .options("jms.useCompression=" + compressed)
                .connect()
                .sender(queue);
        Session session = sender.client().session();
        BytesMessage bytes = session.createBytesMessage();
        bytes.writeBytes(randomBytes(1000));
        MapMessage map = session.createMapMessage();
        map.setInt("doors", 5);
        map.setString("make", "Volvo");
        map.setBytes("key", new byte[] {0, -1});
        StreamMessage stream = session.createStreamMessage();
        stream.writeChar('å');
        stream.writeDouble(2.5);
        sender.send("Grüße 世界").send(bytes).send(map).send(stream);
        sender.send(session.createObjectMessage("serialized")).send(session.createMessage());

        TextReceiver receiver = client().version(to).consume(queue);

        receiver.expect("Grüße 世界");
        assertThat(body(receiver.next())).isEqualTo(randomBytes(1000));
        MapMessage receivedMap = (MapMessage) receiver.next();
        assertThat(receivedMap.getObject("doors")).isEqualTo(5);
        assertThat(receivedMap.getString("make")).isEqualTo("Volvo");
        assertThat(receivedMap.getBytes("key")).containsExactly(0, -1);
        StreamMessage receivedStream = (StreamMessage) receiver.next();
        assertThat(receivedStream.readChar()).isEqualTo('å');
        assertThat(receivedStream.readDouble()).isEqualTo(2.5);
        assertThat(((ObjectMessage) receiver.next()).getObject()).isEqualTo("serialized");
        assertThat(receiver.next())
                .isNotInstanceOfAny(
                        TextMessage.class,
                        BytesMessage.class,
                        MapMessage.class,
                        StreamMessage.class,
                        ObjectMessage.class);
    }

    @Test
    void emptyAndMissingBodiesStayApart() throws Exception {
        TextSender sender = sender(queue);
        sender.send("").send(sender.text(null)).send(sender.client().session().createBytesMessage());

        TextReceiver receiver = consume(queue);

        assertThat(((TextMessage) receiver.next()).getText()).isEmpty();
        assertThat(((TextMessage) receiver.next()).getText()).isNull();
        assertThat(body(receiver.next())).isEmpty();
    }

    @Test
    void textKeepsEmojiAndControlCharacters() throws Exception {
        sender(queue).send("📦\0\r\n\tend");

        consume(queue).expect("📦\0\r\n\tend");
    }

    @Test
    void aCompressedBodyIsPassedOnCompressed() throws Exception {
        String text = "again and ".repeat(100_000) + "again";
        client().options("jms.useCompression=true").connect().sender(queue).send(text);

        ActiveMQMessage received = (ActiveMQMessage) consume(queue).next();

        assertThat(received.isCompressed()).isTrue();
        assertThat(text(received)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBodyOfManyMegabytesArrivesWholeAndInItsPlace(boolean persistent) throws Exception {
        byte[] body = randomBytes(12 << 20);
        TextSender sender = sender(queue).persistent(persistent);
        BytesMessage large = sender.client().session().createBytesMessage();
        large.writeBytes(body);
        sender.send("before").send(large).send("after");

        TextReceiver receiver = consume(queue);

        receiver.expect("before");
        assertThat(Arrays.mismatch(body(receiver.next()), body)).isEqualTo(-1);
        receiver.expect("after");
    }

    @WithEveryClient
    void propertiesKeepTheirTypes(ClientVersion version) throws Exception {
        JmsClient client = client().version(version).connect();
        Message sent = client.session().createMessage();
        for (Map.Entry<String, Object> property : EVERY_TYPE.entrySet()) {
            sent.setObjectProperty(property.getKey(), property.getValue());
        }
        client.sender(queue).send(sent);

        Message received = client.consume(queue).next();

        for (Map.Entry<String, Object> property : EVERY_TYPE.entrySet()) {
            assertThat(received.getObjectProperty(property.getKey())).isEqualTo(property.getValue());
        }
    }

    @Test
    void propertiesMayBeNullOrNestedAndNoneIsAdded() throws Exception {
        TextSender sender = sender(queue);
        Message sent = sender.grouped("A", "order");
        sent.setStringProperty("missing", null);
        sent.setObjectProperty("lines", Map.of("quantities", List.of(1, 2L)));
        sender.send(sent);

        ActiveMQMessage received = (ActiveMQMessage) consume(queue).next();

        assertThat(received.getProperties()).containsOnlyKeys("missing", "lines");
        assertThat(received.getStringProperty("missing")).isNull();
        assertThat(received.getObjectProperty("lines")).isEqualTo(Map.of("quantities", List.of(1, 2L)));
    }

    @WithEveryClient
    void headersArriveAsTheSenderSetThem(ClientVersion version) throws Exception {
        JmsClient client = client().version(version).connect();
        TextSender sender = client.sender(queue).timeToLive(Duration.ofHours(1));
        sender.jms().setPriority(7);
        Message sent = sender.grouped("Volvo", "V70");
        sent.setIntProperty("JMSXGroupSeq", 3);
        sent.setJMSCorrelationID("order-17");
        sent.setJMSType("car");
        sent.setJMSReplyTo(client.destination(topic));
        sender.send(sent);

        Message received = client.consume(queue).expect("V70");

        assertThat(received.getJMSMessageID()).isEqualTo(sent.getJMSMessageID());
        assertThat(received.getJMSDestination()).hasToString("queue://" + queue);
        assertThat(received.getJMSReplyTo()).hasToString(topic);
        assertThat(received.getJMSCorrelationID()).isEqualTo("order-17");
        assertThat(received.getJMSType()).isEqualTo("car");
        assertThat(received.getJMSPriority()).isEqualTo(7);
        assertThat(received.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
        assertThat(received.getJMSTimestamp()).isEqualTo(sent.getJMSTimestamp());
        assertThat(received.getJMSExpiration()).isEqualTo(sent.getJMSExpiration());
        assertThat(group(received)).isEqualTo("Volvo");
        assertThat(received.getIntProperty("JMSXGroupSeq")).isEqualTo(3);
        assertThat(redelivered(received)).isFalse();
        assertThat(deliveryCount(received)).isEqualTo(1);
    }

    @Test
    void headersThatWereNotSetStayUnset() throws Exception {
        TextSender sender = sender(queue).persistent(false);
        sender.jms().setDisableMessageTimestamp(true);
        sender.send("bare");

        Message received = consume(queue).expect("bare");

        assertThat(received.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
        assertThat(received.getJMSPriority()).isEqualTo(Message.DEFAULT_PRIORITY);
        assertThat(received.getJMSTimestamp()).isZero();
        assertThat(received.getJMSExpiration()).isZero();
        assertThat(received.getJMSCorrelationID()).isNull();
        assertThat(received.getJMSType()).isNull();
        assertThat(received.getJMSReplyTo()).isNull();
        assertThat(group(received)).isNull();
    }

    @Test
    void theBrokerStampsWhenAMessageCameAndLeft() throws Exception {
        long beforeMs = System.currentTimeMillis();
        sender(queue).send("stamped");

        ActiveMQMessage received = (ActiveMQMessage) consume(queue).next();

        assertThat(received.getBrokerInTime()).isBetween(beforeMs, received.getBrokerOutTime());
        assertThat(received.getBrokerOutTime()).isLessThanOrEqualTo(System.currentTimeMillis());
    }

    private static byte[] body(Message message) throws JMSException {
        BytesMessage bytes = (BytesMessage) message;
        byte[] body = new byte[(int) bytes.getBodyLength()];
        bytes.readBytes(body);
        return body;
    }

    private static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }
}
