package io.waybill;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import org.apache.activemq.ActiveMQConnectionFactory;

/** A stock client with one session. */
final class JmsFixture implements AutoCloseable {

    private static final long PATIENCE_MS = 30_000;

    final Connection connection;
    final Session session;

    JmsFixture(String url) throws JMSException {
        connection = new ActiveMQConnectionFactory(url).createConnection();
        connection.start();
        session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    }

    /** Returns the message's id. */
    String send(String queue, String text) throws JMSException {
        return send(queue, session.createTextMessage(text));
    }

    String send(String queue, Message message) throws JMSException {
        try (var producer = session.createProducer(session.createQueue(queue))) {
            producer.send(message);
        }
        return message.getJMSMessageID();
    }

    String receive(String queue) throws JMSException {
        try (MessageConsumer consumer = session.createConsumer(session.createQueue(queue))) {
            return ((TextMessage) consumer.receive(PATIENCE_MS)).getText();
        }
    }

    /** Whatever a queue holds comes before a message that is sent now. */
    boolean isEmpty(String queue) throws JMSException {
        send(queue, "probe");
        return receive(queue).equals("probe");
    }

    @Override
    public void close() throws JMSException {
        connection.close();
    }
}
