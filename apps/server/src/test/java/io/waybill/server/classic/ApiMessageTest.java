package io.waybill.server.classic;

import static io.waybill.server.classic.MonitoredFixture.PATIENCE;
import static io.waybill.server.classic.MonitoredFixture.destination;
import static io.waybill.server.classic.MonitoredFixture.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiMessageTest {

    private static final String[] FORM = {"Content-Type", "application/x-www-form-urlencoded"};

    private static MonitoredFixture broker;
    private static Session session;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        broker = new MonitoredFixture(folder, "name: scripts");
        session = broker.session();
    }

    @AfterAll
    static void stop() throws Exception {
        broker.close();
    }

    @Test
    void aPostedFormBecomesAPersistentTextMessageWithItsFieldsAsProperties() throws Exception {
        HttpResponse<String> answer = broker.call(
                "POST",
                "/api/message/sent/in?type=queue&colour=red",
                "body=gr%C3%BCn+%26+blau&JMSXGroupID=Volvo&JMSCorrelationID=7",
                FORM);

        assertThat(answer.body()).isEqualTo("Message sent");
        var message =
                (TextMessage) session.createConsumer(destination("sent.in")).receive(PATIENCE.toMillis());
        assertThat(message.getText()).isEqualTo("grün & blau");
        assertThat(answer.headers().firstValue("messageID")).hasValue(message.getJMSMessageID());
        assertThat(message.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
        assertThat(message.getJMSPriority()).isEqualTo(5);
        assertThat(message.getJMSCorrelationID()).isEqualTo("7");
        assertThat(message.getStringProperty("JMSXGroupID")).isEqualTo("Volvo");
        assertThat(message.getStringProperty("colour")).isEqualTo("red");
        assertThat(message.propertyExists("body")).isFalse();
    }

    @Test
    void contentWithoutABodyFieldIsTheBodyAndEachGetTakesOneMessage() throws Exception {
        String path = "/api/message?destination=queue://raw&readTimeout=0";
        broker.call("POST", path, "{\"share\": \"5%\"}", FORM);
        broker.call("POST", path, "<a/>", "Content-Type", "text/xml");

        HttpResponse<String> first = broker.get(path + "&json=true");
        HttpResponse<String> second = broker.call("DELETE", path, null);

        assertThat(first.body()).isEqualTo("{\"share\": \"5%\"}");
        assertThat(first.headers().firstValue("Content-Type")).hasValue("application/json");
        assertThat(first.headers().firstValue("destination")).hasValue("queue://raw");
        assertThat(second.body()).isEqualTo("<a/>");
        assertThat(second.headers().firstValue("Content-Type")).hasValue("application/xml; charset=utf-8");
        assertThat(broker.get(path).statusCode()).isEqualTo(204);
        assertThat(figure("Queue", "raw", "QueueSize")).isZero();
    }

    @Test
    void propertiesBecomeHeadersThatCannotSteerTheReceiverAndASelectorChooses() throws Exception {
        send(session, "chosen", "passed over");
        BytesMessage message = session.createBytesMessage();
        message.writeBytes("bytes".getBytes(UTF_8));
        message.setIntProperty("size", 3);
        message.setStringProperty("note", "one\r\nInjected: two");
        message.setStringProperty("Set-Cookie", "a=b");
        message.setStringProperty("Content-Length", "1");
        session.createProducer(destination("chosen")).send(message);

        HttpResponse<String> answer = broker.get("/api/message/chosen?type=queue", "selector", "size = 3");

        assertThat(answer.body()).isEqualTo("bytes");
        assertThat(answer.headers().map()).containsKeys("size", "note").doesNotContainKeys("Injected", "Set-Cookie");
        assertThat(answer.headers().firstValue("id")).hasValue(message.getJMSMessageID());
    }

    @Test
    void aClientIdKeepsItsTopicSubscriptionBetweenRequestsUntilItUnsubscribes() throws Exception {
        String path = "/api/message/news?clientId=reader&readTimeout=0";
        assertThat(broker.get(path).statusCode()).isEqualTo(204);
        broker.call("POST", "/api/message/news", "body=first", FORM);
        broker.call("POST", "/api/message/news", "body=second", FORM);

        assertThat(broker.get(path).body()).isEqualTo("first");
        assertThat(broker.get(path).body()).isEqualTo("second");
        assertThat(figure("Topic", "news", "ConsumerCount")).isOne();
        broker.call("POST", "/api/message?clientId=reader&action=unsubscribe", "");
        assertThat(figure("Topic", "news", "ConsumerCount")).isZero();
    }

    @Test
    void aCookieKeepsOneTooUntilAOneShot() throws Exception {
        String path = "/api/message/weather?type=topic&readTimeout=0";
        String cookie = broker.get(path)
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow()
                .replaceFirst(";.*", "");
        send(session, "topic://weather", "rain");

        assertThat(broker.get(path + "&oneShot=true", "Cookie", cookie).body()).isEqualTo("rain");
        assertThat(figure("Topic", "weather", "ConsumerCount")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"Queue", "Topic"})
    void aRequestThatGoesAwayWhileItWaitsTakesNothingWithIt(String type) throws Exception {
        String path = "/api/message/awaited?clientId=hasty&type=" + type;
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), broker.address("http").getPort())) {
            socket.getOutputStream().write(("GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(UTF_8));
            await().atMost(PATIENCE).until(() -> figure(type, "awaited", "ConsumerCount") == 1);
            socket.shutdownOutput();
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
        broker.call("POST", path, "body=kept", FORM);

        assertThat(broker.get(path).body()).isEqualTo("kept");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POST | /api/message                             | 400 | Name a destination
            POST | /api/message/a?type=qeue                 | 400 | a queue or a topic
            POST | /api/message/a?JMSPriority=high          | 400 | JMSPriority must be
            POST | /api/message/a?JMSXUserID=admin          | 400 | cannot name a property
            GET  | /api/message/a?readTimeout=soon          | 400 | readTimeout must be
            PUT  | /api/message/a                           | 405 | GET, POST, DELETE
            """)
    void aWrongRequestIsToldWhy(String method, String path, int status, String words) throws Exception {
        HttpResponse<String> answer = broker.call(method, path, null);

        assertThat(answer.statusCode()).isEqualTo(status);
        assertThat(answer.body()).contains(words);
    }

    private static long figure(String type, String name, String attribute) throws Exception {
        return broker.read("org.apache.activemq:type=Broker,brokerName=scripts,destinationType=%s,destinationName=%s/%s"
                        .formatted(type, name, attribute))
                .path("value")
                .asLong(-1);
    }
}
