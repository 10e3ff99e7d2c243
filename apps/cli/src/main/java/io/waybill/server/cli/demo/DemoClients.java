package io.waybill.server.cli.demo;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One producer and some transacted consumers of one queue, each on its own connection of the stock client. */
final class DemoClients implements AutoCloseable {

    private static final int PATIENCE_SECONDS = 20;
    private static final int MAX_UNREAD_DELIVERIES = 100;

    private final ConnectionFactory factory;
    private final String queue;
    private final Connection producerConnection;
    private final Session producerSession;
    private final MessageProducer producer;
    private final Map<String, Connection> consumers = new LinkedHashMap<>();
    private final BlockingQueue<ReceivedMessage> committed = new LinkedBlockingQueue<>(MAX_UNREAD_DELIVERIES);
    private int sent;

    /** The queue's name may carry the client's options, such as {@code ?consumer.exclusive=true}. */
    DemoClients(URI broker, String queue) throws JMSException {
        this.factory = new ActiveMQConnectionFactory(
                "failover:(" + broker + ")?maxReconnectDelay=200&timeout=" + PATIENCE_SECONDS * 1000);
        this.queue = queue;
        producerConnection = factory.createConnection();
        producerSession = producerConnection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        producer = producerSession.createProducer(producerSession.createQueue(queue));
    }

    /** Sends a persistent message and returns the label by which its consumer will report it. */
    String send(@Nullable String group) throws JMSException {
        return send(group, false);
    }

    String sendLastOf(String group) throws JMSException {
        return send(group, true);
    }

    private String send(@Nullable String group, boolean closesGroup) throws JMSException {
        TextMessage message = producerSession.createTextMessage("#" + ++sent);
        if (group != null) {
            message.setStringProperty("JMSXGroupID", group);
        }
        if (closesGroup) {
            message.setIntProperty("JMSXGroupSeq", -1);
        }
        producer.send(message);
        return label(message);
    }

    void start(String consumer) throws JMSException {
        Connection connection = factory.createConnection();
        consumers.put(consumer, connection);
        Session session = connection.createSession(true, Session.SESSION_TRANSACTED);
        session.createConsumer(session.createQueue(queue)).setMessageListener(message -> {
            try {
                session.commit();
                committed.add(new ReceivedMessage(consumer, label(message)));
            } catch (JMSException e) {
                LoggerFactory.getLogger(DemoClients.class).error("{} could not commit", consumer, e);
            }
        });
        connection.start();
    }

    void stop(String consumer) throws JMSException {
        Objects.requireNonNull(consumers.remove(consumer)).close();
    }

    /** What the consumers committed since the last call: at least this many, unless they take too long. */
    List<ReceivedMessage> await(int count) throws InterruptedException {
        List<ReceivedMessage> deliveries = new ArrayList<>();
        while (deliveries.size() < count) {
            ReceivedMessage next = committed.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
            if (next == null) {
                break;
            }
            deliveries.add(next);
        }
        committed.drainTo(deliveries);
        return deliveries;
    }

    private static String label(Message message) throws JMSException {
        String group = message.getStringProperty("JMSXGroupID");
        return ((TextMessage) message).getText() + (group == null ? "" : " " + group);
    }

    @Override
    public void close() throws JMSException {
        for (String consumer : List.copyOf(consumers.keySet())) {
            stop(consumer);
        }
        producerConnection.close();
    }
}
