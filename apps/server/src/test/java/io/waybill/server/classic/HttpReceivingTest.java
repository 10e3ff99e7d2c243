package io.waybill.server.classic;

import static io.waybill.server.classic.MonitoredFixture.PATIENCE;
import static io.waybill.server.classic.MonitoredFixture.destination;
import static io.waybill.server.classic.MonitoredFixture.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.List;
import org.apache.activemq.ActiveMQConnection;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Receiving over HTTP loses nothing that its caller has not seen. */
class HttpReceivingTest {

    private static final String TOO_LARGE = "x".repeat(17 << 20);

    private static MonitoredFixture broker;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        broker = new MonitoredFixture(folder, "name: receiving");
    }

    @AfterAll
    static void stop() throws Exception {
        broker.close();
    }

    @Test
    void aSubscriptionKeepsItsMessagesWhenItIsAskedForWithAnotherSelector() throws Exception {
        String receive = "topics/prices/receive?subscription=s";
        String selector = "&selector=JMSPriority%3D4";
        broker.expect(204, "any", "POST", receive + selector);
        send(broker.session(), "topic://prices", "kept");

        assertThat(broker.expect(409, "any", "POST", receive).get("detail").asText())
                .contains("JMSPriority=4");

        assertThat(textOf(broker.expect(200, "any", "POST", receive + selector + "&waitMs=20000")))
                .isEqualTo("kept");
    }

    @Test
    void aNamedConsumerGetsWhatIsPublishedBetweenItsRequests() throws Exception {
        String receive = "topics/news/receive?consumer=c";
        broker.expect(204, "any", "POST", receive);
        send(broker.session(), "topic://news", "one", "two");

        for (String text : List.of("one", "two")) {
            JsonNode lease = broker.expect(200, "any", "POST", receive + "&waitMs=20000");
            assertThat(textOf(lease)).isEqualTo(text);
            broker.expect(204, "any", "POST", "leases/" + lease.get("lease").asText() + "/ack");
        }
    }

    @Test
    void aBodyThatInflatesTooFarIsNotLeasedAndStaysWhole() throws Exception {
        Session session = compressing();
        send(session, "large", TOO_LARGE);

        assertThat(broker.call("POST", "/api/v1/queues/large/receive?waitMs=20000", null)
                        .statusCode())
                .isEqualTo(409);

        Message whole = session.createConsumer(destination("large")).receive(PATIENCE.toMillis());
        assertThat(whole.getBody(String.class).length()).isEqualTo(TOO_LARGE.length());
        assertThat(whole.getJMSRedelivered()).isFalse();
    }

    @Test
    void aBodyThatInflatesTooFarCostsAClassicSubscriberNoOtherMessage() throws Exception {
        String receive = "/api/message/mixed?clientId=c&readTimeout=";
        broker.get(receive + 0);
        send(compressing(), "topic://mixed", TOO_LARGE, "small");

        assertThat(broker.get(receive + 5000).statusCode()).isEqualTo(409);

        assertThat(broker.get(receive + 5000).body()).isEqualTo("small");
    }

    @Test
    void propertiesThatDoNotFitInHeadersAreNotLeftOut() throws Exception {
        Session session = broker.session();
        Message message = session.createTextMessage("body");
        message.setStringProperty("large", "x".repeat(40_000));
        session.createProducer(destination("wordy")).send(message);

        assertThat(broker.get("/api/message/wordy?type=queue").statusCode()).isEqualTo(409);

        Message whole = session.createConsumer(destination("wordy")).receive(PATIENCE.toMillis());
        assertThat(whole.getStringProperty("large")).hasSize(40_000);
    }

    private static Session compressing() throws JMSException {
        ActiveMQConnection connection = (ActiveMQConnection) broker.connect(null, null);
        connection.setUseCompression(true);
        return connection.createSession();
    }

    private static String textOf(JsonNode lease) {
        return lease.at("/message/body/text").asText();
    }
}
