package io.waybill.server.cli.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.server.cli.api.ApiClient;
import io.waybill.server.cli.api.ApiException;
import io.waybill.server.cli.api.ApiPath;
import io.waybill.server.cli.text.Timeline;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.activemq.ActiveMQConnectionFactory;

/** A failing group holds up only itself, and the broker says why a car waits. */
final class CarOrders {

    static final String CONFIG = """
            destinations:
              - queue: orders.car
                ordering: strict
                retry: {attempts: 3, delay: 1s, multiplier: 1, then: dead-letter}
            """;

    private static final String QUEUE = "orders.car";
    private static final String CONSUMER = "dealer";
    private static final String FAILING = "Volvo V70";
    private static final String FAILED = FAILING + " (fails)";
    private static final String WAITING = "Volvo C30";
    private static final String OTHER = "Saab 9-5";
    private static final long PATIENCE_MS = 20_000;

    private final Transcript transcript;
    private final URI openWire;
    private final ApiClient api;

    CarOrders(Transcript transcript, URI openWire, URI http) {
        this.transcript = transcript;
        this.openWire = openWire;
        this.api = new ApiClient(http);
    }

    void play() throws JMSException, WrongDeliveryException, ApiException {
        transcript.scene("CAR ORDERS: a strict queue allows three attempts a second apart, and has one consumer");
        try (Connection shop = connect("shop");
                Connection dealer = connect(CONSUMER)) {
            transcript.step("Send " + FAILING + ", " + WAITING + " and " + OTHER + ", each with its make as its group");
            Session sending = shop.createSession(false, Session.AUTO_ACKNOWLEDGE);
            String failing = send(sending, FAILING);
            String waiting = send(sending, WAITING);
            send(sending, OTHER);

            Session session = dealer.createSession(true, Session.SESSION_TRANSACTED);
            MessageConsumer consumer = session.createConsumer(session.createQueue(QUEUE));
            dealer.start();
            expect(session, consumer, "the Saab does not wait for the Volvo that failed", FAILED, OTHER);
            where(waiting, "behind-group-head", WAITING + " waits for the older car of its group");

            transcript.step("Keep consuming");
            expect(
                    session,
                    consumer,
                    WAITING + " comes only once " + FAILING + " is given up",
                    FAILED,
                    FAILED,
                    WAITING);
            where(failing, "retries-exhausted", FAILING + " is a dead letter, with every attempt on record");
        }
    }

    /** The client does no retrying of its own, which would stop its consumer for every group. */
    private Connection connect(String clientId) throws JMSException {
        return new ActiveMQConnectionFactory(
                        openWire + "?jms.redeliveryPolicy.maximumRedeliveries=0&jms.clientID=" + clientId)
                .createConnection();
    }

    private static String send(Session session, String car) throws JMSException {
        TextMessage order = session.createTextMessage(car);
        order.setStringProperty("JMSXGroupID", car.substring(0, car.indexOf(' ')));
        try (MessageProducer producer = session.createProducer(session.createQueue(QUEUE))) {
            producer.send(order);
        }
        return order.getJMSMessageID();
    }

    private void expect(Session session, MessageConsumer consumer, String lesson, String... labels)
            throws JMSException, WrongDeliveryException {
        List<ReceivedMessage> received = new ArrayList<>();
        while (received.size() < labels.length && consumer.receive(PATIENCE_MS) instanceof TextMessage order) {
            if (order.getText().equals(FAILING)) {
                session.rollback();
                received.add(new ReceivedMessage(CONSUMER, FAILED));
            } else {
                session.commit();
                received.add(new ReceivedMessage(CONSUMER, order.getText()));
            }
        }
        transcript.check(
                received,
                Stream.of(labels)
                        .map(label -> new ReceivedMessage(CONSUMER, label))
                        .toList(),
                lesson);
    }

    private void where(String id, String reason, String lesson) throws ApiException, WrongDeliveryException {
        transcript.step("waybill where " + id);
        JsonNode findings = api.get(ApiPath.to("messages").with("key", id));
        transcript.checkAnswer(
                Timeline.of(findings),
                findings.at("/messages/0/reason").asText().equals(reason),
                lesson);
    }
}
