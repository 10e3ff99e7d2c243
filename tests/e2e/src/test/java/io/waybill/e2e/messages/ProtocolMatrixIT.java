package io.waybill.e2e.messages;

import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.broker.InJvmClassic;
import io.waybill.support.client.ReceivedFrame;
import io.waybill.support.client.StompSocket;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQSession;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every body type, header and property, from each protocol's real client to each other's. */
@WaybillOnly("It has brokers of its own")
class ProtocolMatrixIT extends EndToEnd {

    private static final String TEXT = "größe 📦";
    private static final byte[] BYTES = {0, -1, 7};
    private static final List<Object> VALUES = List.of(true, (byte) 1, (short) 2, 3, 4L, 5.5f, 6.5, TEXT);
    private static final String LISTENERS =
            "listeners: ['tcp://127.0.0.1:0', 'stomp://127.0.0.1:0', 'amqp://127.0.0.1:0']\n";

    enum Client {
        OPENWIRE,
        AMQP
    }

    /** What lies between the sender and the receiver. */
    enum Way {
        DIRECT,
        FLOW,
        MEDIATION,
        DEAD_LETTER_QUEUE,
        BRIDGE
    }

    @TempDir
    static Path folder;

    private static InJvmClassic classic;
    private static BrokerFixture near;
    private static BrokerFixture far;

    @BeforeAll
    static void start() throws Exception {
        classic = new InJvmClassic("matrix-classic", folder, service -> {});
        far = new BrokerFixture().config(LISTENERS + "name: far").start();
        near = new BrokerFixture()
                .file("routes.yaml", """
                        - route:
                            id: copy
                            from:
                              uri: waybill:queue:flow
                              steps:
                                - toD: waybill:queue:${header.next}
                        - route:
                            id: describe
                            from:
                              uri: waybill:queue:describe
                              steps:
                                - setBody: {simple: "${header.p7}: ${body}"}
                                - toD: waybill:queue:${header.next}
                        - route:
                            id: mark
                            from:
                              uri: direct:mark
                              steps:
                                - setHeader: {name: marked, constant: "yes"}
                        """)
                .config(LISTENERS + """
                        name: near
                        flows: [routes.yaml]
                        destinations:
                          - {queue: mediated.>, mediation: mark}
                          - {queue: failing.>, dead-letter: failed}
                        network:
                          - {name: far, uri: 'static:(tcp://127.0.0.1:%d)'}
                          - {name: classic, uri: 'static:(tcp://127.0.0.1:%d)'}
                        """.formatted(far.openWirePort(), classic.port()))
                .start();
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable part : new AutoCloseable[] {near, far, classic}) {
            if (part != null) {
                part.close();
            }
        }
    }

    @BeforeEach
    void useTheNearBroker() {
        use(near);
    }

    static Stream<Arguments> pairsAndWays() {
        return Stream.of(Client.values())
                .flatMap(from -> Stream.of(Client.values())
                        .flatMap(to -> Stream.of(Way.values()).map(way -> arguments(from, to, way))));
    }

    @ParameterizedTest
    @MethodSource("pairsAndWays")
    void bothJmsClientsSeeWhatWasSent(Client from, Client to, Way way) throws Exception {
        String first = switch (way) {
            case DIRECT, BRIDGE -> queue;
            case FLOW -> "flow";
            case MEDIATION -> "mediated." + queue;
            case DEAD_LETTER_QUEUE -> "failing." + queue;
        };
        List<Message> sent = sendEveryType(from, first);
        if (way == Way.DEAD_LETTER_QUEUE) {
            StompSocket rejecting =
                    stomp().subscribe("/queue/" + first, "ack:client-individual", "activemq.prefetchSize:1");
            for (int i = 0; i < sent.size(); i++) {
                rejecting.nack(rejecting.next("MESSAGE"));
            }
        }

        Session session = session(to, way == Way.BRIDGE ? far : near);
        String last = way == Way.DEAD_LETTER_QUEUE ? "failed" : way == Way.FLOW ? queue : first;
        MessageConsumer consumer = session.createConsumer(
                session.createQueue(last), "next = '" + queue + "' AND p3 = 3 AND JMSType = 'car'");
        for (Message each : sent) {
            Message received = next(consumer);
            assertSameContent(received, each);
            if (way != Way.FLOW) {
                assertThat(received.getJMSMessageID()).isEqualTo(each.getJMSMessageID());
                assertThat(received.getJMSTimestamp()).isEqualTo(each.getJMSTimestamp());
            }
            assertThat(received.propertyExists("marked")).isEqualTo(way == Way.MEDIATION);
            assertThat(received.propertyExists("originalExpiration")).isEqualTo(way == Way.DEAD_LETTER_QUEUE);
        }
    }

    @Test
    void classicGetsAnAmqpMessageConvertedOverABridge() throws Exception {
        assertConvertedFor(classic.port());
    }

    @Test
    @Tag("from-release")
    void theFirstReleaseGetsAnAmqpMessageConvertedOverABridgeThatItHasDialled() throws Exception {
        BrokerFixture released = closeAfterTest(new BrokerFixture())
                .launcher(System.getProperty("e2e.release"))
                .config("name: released\nnetwork: [{uri: 'static:(tcp://127.0.0.1:%d)', duplex: true}]"
                        .formatted(near.openWirePort()))
                .start();

        assertConvertedFor(released.openWirePort());
    }

    private void assertConvertedFor(int openWirePort) throws Exception {
        List<Message> sent = sendEveryType(Client.AMQP, queue);

        Session session = session(new ActiveMQConnectionFactory("tcp://127.0.0.1:" + openWirePort));
        MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
        for (Message each : sent) {
            Message received = next(consumer);
            assertThat(received.getJMSMessageID()).isEqualTo(each.getJMSMessageID());
            // ActiveMQ's client garbles the last of the values, as it does for that broker's own senders.
            assertThat(received instanceof MapMessage map ? List.of("map", map.getObject("p3")) : bodyOf(received))
                    .isEqualTo(each instanceof MapMessage ? List.of("map", 3) : bodyOf(each));
        }
    }

    @ParameterizedTest
    @EnumSource
    void stompGetsTextJsonOrBytes(Client from) throws Exception {
        List<Message> sent = sendEveryType(from, queue);

        StompSocket subscriber = stomp().subscribe("/queue/" + queue);
        ReceivedFrame text = subscriber.expect(TEXT);
        assertThat(Stream.of("message-id", "correlation-id", "reply-to", "JMSXGroupID", "p3", "p7")
                        .map(text::header))
                .containsExactly(
                        sent.get(0).getJMSMessageID().replace(":", "\\c"),
                        "order 7",
                        "/topic/answers",
                        "Saab",
                        "3",
                        TEXT);
        assertThat(subscriber.next("MESSAGE").body()).isEqualTo(BYTES);
        assertMap(BrokerApi.json(subscriber.next("MESSAGE").text()));
        subscriber.expect("[true,1,2,3,4,5.5,6.5,\"" + TEXT + "\"]");
        assertThat(subscriber.next("MESSAGE").header("content-type")).isEqualTo("application/x-java-serialized-object");
        subscriber.expect("");
    }

    @ParameterizedTest
    @EnumSource
    void httpAndTheConsoleGetTextJsonOrBase64(Client from) throws Exception {
        List<Message> sent = sendEveryType(from, queue);
        BrokerApi api = near.api().heldToItsContract();

        assertThat(await("the trace")
                        .until(() -> api.search("id", sent.get(0).getJMSMessageID()), found -> !found.isEmpty()))
                .map(found -> found.field("state"))
                .containsExactly("waiting");
        assertThat(api.texts("/queues/" + queue).get(0)).isEqualTo(TEXT);
        List<JsonNode> received = new ArrayList<>();
        for (Message each : sent) {
            JsonNode lease = api.post("/queues/" + queue + "/receive").expect(200);
            api.act("/leases/" + lease.get("lease").asText() + "/ack");
            assertThat(lease.at("/message/id").asText()).isEqualTo(each.getJMSMessageID());
            assertMap(lease.at("/message/properties"));
            received.add(lease.at("/message/body"));
        }
        assertThat(received)
                .map(body -> body.get("type").asText())
                .containsExactly("text", "bytes", "map", "stream", "object", "none");
        assertThat(received.get(0).get("text").asText()).isEqualTo(TEXT);
        assertThat(Base64.getDecoder().decode(received.get(1).get("base64").asText()))
                .isEqualTo(BYTES);
        assertMap(BrokerApi.json(received.get(2).get("text").asText()));
    }

    @ParameterizedTest
    @EnumSource
    void whatStompAndHttpSendIsTextOrBytes(Client to) throws Exception {
        stomp().send("/queue/" + queue, TEXT, "p:" + TEXT)
                .send("/queue/" + queue, "ab", "content-length:2", "p:" + TEXT);
        String properties = "{\"p\": \"gr\\u00f6\\u00dfe \\ud83d\\udce6\"}";
        near.api().send("/queues/" + queue, TEXT, "Waybill-Properties", properties);
        near.api()
                .offer("/queues/" + queue, "image/png", BYTES, "Waybill-Properties", properties)
                .expect(201);

        Session session = session(to, near);
        MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
        for (List<Object> body : List.of(
                List.<Object>of("text", TEXT),
                bytes("ab".getBytes(UTF_8)),
                List.<Object>of("text", TEXT),
                bytes(BYTES))) {
            Message received = next(consumer);
            assertThat(bodyOf(received)).isEqualTo(body);
            assertThat(received.getStringProperty("p")).isEqualTo(TEXT);
        }
    }

    @Test
    void aStepOfAFlowReadsAnAmqpMessage() throws Exception {
        Session session = session(Client.AMQP, near);
        MapMessage map = session.createMapMessage();
        map.setInt("wheels", 4);

        send(session, "describe", map);

        consume(queue).expect(TEXT + ": {\"wheels\":4}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DEFAULT", "UUID", "UUID_STRING"})
    void anOpenWireServerAnswersAnAmqpRequestUnderItsId(String idType) throws Exception {
        Session asking =
                session(new JmsConnectionFactory(amqpUrl(near) + "?jms.messageIDPolicy.messageIDType=" + idType));
        TemporaryQueue replies = asking.createTemporaryQueue();
        Message request = asking.createTextMessage("question");
        request.setJMSReplyTo(replies);
        asking.createProducer(asking.createQueue(queue)).send(request);

        Session answering = session(Client.OPENWIRE, near);
        Message got = next(answering.createConsumer(
                answering.createQueue(queue), "JMSMessageID = '" + request.getJMSMessageID() + "'"));
        assertThat(got.getJMSMessageID()).isEqualTo(request.getJMSMessageID());
        Message reply = answering.createTextMessage("answer");
        reply.setJMSCorrelationID(got.getJMSMessageID());
        answering.createProducer(got.getJMSReplyTo()).send(reply);

        assertThat(next(asking.createConsumer(replies, "JMSCorrelationID = '" + request.getJMSMessageID() + "'"))
                        .getBody(String.class))
                .isEqualTo("answer");
    }

    @Test
    void aLargeMessageIsConvertedInItsPlaceInEitherDirection() throws Exception {
        String large = TEXT.repeat(100_000);
        Session amqp = session(Client.AMQP, near);
        for (String text : List.of("before", large, "after")) {
            send(amqp, queue, amqp.createTextMessage(text));
        }
        client().options("jms.useCompression=true")
                .connect()
                .sender(queue + ".back")
                .send("before", large, "after");

        consume(queue).expect("before", large, "after");
        MessageConsumer back = amqp.createConsumer(amqp.createQueue(queue + ".back"));
        for (String text : List.of("before", large, "after")) {
            assertThat(next(back).getBody(String.class)).isEqualTo(text);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBlobThatCannotBePassedOnIsDeadLetteredWithThatCause(boolean toAFlow) throws Exception {
        var session = (ActiveMQSession) session(Client.OPENWIRE, near);
        String origin = toAFlow ? "flow" : queue;

        send(
                session,
                origin,
                session.createBlobMessage(URI.create("file:/nowhere").toURL()));
        Session amqp = session(Client.AMQP, near);
        amqp.createConsumer(amqp.createQueue(queue));

        assertThat(awaitDeadLetters(origin, 1).get(0).getStringProperty("dlqDeliveryFailureCause"))
                .contains("blob");
    }

    private List<Message> sendEveryType(Client from, String destination) throws Exception {
        Session session = session(from, near);
        BytesMessage bytes = session.createBytesMessage();
        bytes.writeBytes(BYTES);
        MapMessage map = session.createMapMessage();
        StreamMessage stream = session.createStreamMessage();
        for (int i = 0; i < VALUES.size(); i++) {
            map.setObject("p" + i, VALUES.get(i));
            stream.writeObject(VALUES.get(i));
        }
        map.setBytes("bytes", BYTES);
        map.setChar("char", 'ö');
        List<Message> all = List.of(
                session.createTextMessage(TEXT),
                bytes,
                map,
                stream,
                session.createObjectMessage(TEXT),
                session.createMessage());
        for (Message message : all) {
            send(session, destination, message);
        }
        return all;
    }

    private void send(Session session, String destination, Message message) throws JMSException {
        for (int i = 0; i < VALUES.size(); i++) {
            message.setObjectProperty("p" + i, VALUES.get(i));
        }
        message.setStringProperty("next", queue);
        message.setStringProperty("JMSXGroupID", "Saab");
        message.setIntProperty("JMSXGroupSeq", 2);
        message.setJMSCorrelationID("order 7");
        message.setJMSType("car");
        message.setJMSReplyTo(session.createTopic("answers"));
        session.createProducer(session.createQueue(destination)).send(message, DeliveryMode.PERSISTENT, 7, 0);
    }

    private static void assertSameContent(Message received, Message sent) throws JMSException {
        assertThat(bodyOf(received)).isEqualTo(bodyOf(sent));
        for (int i = 0; i < VALUES.size(); i++) {
            assertThat(received.getObjectProperty("p" + i)).isEqualTo(VALUES.get(i));
        }
        assertThat(List.of(
                        received.getJMSCorrelationID(),
                        received.getJMSPriority(),
                        received.getJMSDeliveryMode(),
                        ((Topic) received.getJMSReplyTo()).getTopicName(),
                        received.getStringProperty("JMSXGroupID"),
                        received.getIntProperty("JMSXGroupSeq")))
                .containsExactly("order 7", 7, DeliveryMode.PERSISTENT, "answers", "Saab", 2);
    }

    private static void assertMap(JsonNode map) {
        for (int i = 0; i < VALUES.size(); i++) {
            assertThat(map.get("p" + i).asText()).isEqualTo(VALUES.get(i).toString());
        }
    }

    /** Its type, then its content. */
    private static List<Object> bodyOf(Message message) throws JMSException {
        if (message instanceof TextMessage text) {
            return List.of("text", text.getText());
        } else if (message instanceof BytesMessage bytes) {
            bytes.reset();
            byte[] content = new byte[(int) bytes.getBodyLength()];
            bytes.readBytes(content);
            return bytes(content);
        } else if (message instanceof MapMessage map) {
            List<Object> values = new ArrayList<>(List.of("map", bytes(map.getBytes("bytes")), map.getObject("char")));
            for (int i = 0; i < VALUES.size(); i++) {
                values.add(map.getObject("p" + i));
            }
            return values;
        } else if (message instanceof StreamMessage stream) {
            stream.reset();
            List<Object> values = new ArrayList<>(List.of("stream"));
            for (int i = 0; i < VALUES.size(); i++) {
                values.add(stream.readObject());
            }
            return values;
        }
        return message instanceof ObjectMessage object ? List.of("object", object.getObject()) : List.of("none");
    }

    private static List<Object> bytes(byte[] content) {
        return List.of("bytes", Arrays.toString(content));
    }

    private static Message next(MessageConsumer consumer) throws JMSException {
        Message message = consumer.receive(Timeouts.LIMIT.toMillis());
        assertThat(message).as("the next message").isNotNull();
        return message;
    }

    private Session session(Client client, BrokerFixture broker) throws IOException, JMSException {
        return session(
                client == Client.AMQP
                        ? new JmsConnectionFactory(amqpUrl(broker))
                        : new ActiveMQConnectionFactory("tcp://127.0.0.1:" + broker.openWirePort()));
    }

    private Session session(ConnectionFactory factory) throws JMSException {
        Connection connection = closeAfterTest(factory.createConnection());
        connection.start();
        return connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    }

    private StompSocket stomp() throws IOException {
        StompSocket socket = closeAfterTest(new StompSocket(near.stompPort()));
        socket.connect("1.2");
        return socket;
    }

    private static String amqpUrl(BrokerFixture broker) throws IOException {
        return "amqp://127.0.0.1:" + broker.port("amqp");
    }
}
