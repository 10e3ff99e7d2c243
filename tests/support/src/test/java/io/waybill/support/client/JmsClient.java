package io.waybill.support.client;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.Topic;

/** One session on a started connection. A destination is a queue's name, or {@code topic://} and a topic's. */
public final class JmsClient implements AutoCloseable {

    private static final String TOPIC = "topic://";

    private final Connection connection;
    private final Session session;

    JmsClient(Connection connection, int ackMode) throws JMSException {
        this(connection, connection.createSession(ackMode == Session.SESSION_TRANSACTED, ackMode));
    }

    JmsClient(Connection connection, Session session) {
        this.connection = connection;
        this.session = session;
    }

    public Connection connection() {
        return connection;
    }

    public Session session() {
        return session;
    }

    /** Another session on the same connection, for use by another thread. */
    public JmsClient newSession(int ackMode) throws JMSException {
        return new JmsClient(connection, ackMode);
    }

    public Destination destination(String name) throws JMSException {
        return name.startsWith(TOPIC) ? session.createTopic(name.substring(TOPIC.length())) : session.createQueue(name);
    }

    public TextSender sender(String destination) throws JMSException {
        return new TextSender(this, session.createProducer(destination(destination)));
    }

    public TextReceiver consume(String destination) throws JMSException {
        return new TextReceiver(this, session.createConsumer(destination(destination)));
    }

    public TextReceiver consume(String destination, String selector) throws JMSException {
        return new TextReceiver(this, session.createConsumer(destination(destination), selector));
    }

    public TextReceiver subscribeDurably(String topic, String name) throws JMSException {
        return new TextReceiver(this, session.createDurableSubscriber((Topic) destination(topic), name));
    }

    /** Returns once the broker has read all that this connection sent without waiting, such as acks. */
    public void roundTrip() throws JMSException {
        session.createProducer(null).close();
    }

    /** Closes the connection. */
    @Override
    public void close() throws JMSException {
        connection.close();
    }
}
