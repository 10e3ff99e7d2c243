package io.waybill.compatibility.load;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.net.Socket;
import java.util.Optional;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;

/** The stock client, without failover, so that it hides nothing of what the broker does. */
class JmsDesk implements Desk {

    private final ActiveMQConnection connection;
    private final Socket socket;
    protected final Session session;
    private final MessageProducer producer;
    private final MessageConsumer consumer;
    private final boolean transacted;
    private TextMessage inHand;

    JmsDesk(ActiveMQConnectionFactory factory, Lane lane, int ackMode) throws JMSException {
        connection = (ActiveMQConnection) factory.createConnection();
        socket = connection.getTransport().narrow(Socket.class);
        if (lane == Lane.DURABLE) {
            connection.setClientID("load");
        }
        transacted = ackMode == Session.SESSION_TRANSACTED;
        session = connection.createSession(transacted, ackMode);
        producer = session.createProducer(null);
        consumer = lane == Lane.DURABLE
                ? session.createDurableSubscriber(session.createTopic(lane.destination), "load")
                : session.createConsumer(session.createQueue(lane.destination));
        connection.start();
    }

    /** With 0 redeliveries the client leaves retries to the broker, and with -1 it never gives up. */
    static String url(int port, int maximumRedeliveries) {
        return "tcp://127.0.0.1:" + port + "?jms.sendAcksAsync=false&jms.prefetchPolicy.all=20"
                + "&jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.redeliveryDelay=0"
                + "&jms.redeliveryPolicy.maximumRedeliveries=" + maximumRedeliveries;
    }

    @Override
    public boolean isTransacted() {
        return transacted;
    }

    @Override
    public void send(Letter letter) throws JMSException {
        TextMessage message = session.createTextMessage(letter.text());
        message.setStringProperty("JMSXGroupID", letter.group);
        String name = letter.lane.destination;
        producer.send(letter.lane == Lane.DURABLE ? session.createTopic(name) : session.createQueue(name), message);
    }

    @Override
    public Optional<Delivery> receive() throws JMSException {
        inHand = (TextMessage) consumer.receiveNoWait();
        return inHand == null
                ? Optional.empty()
                : Optional.of(new Delivery(inHand.getText(), inHand.getJMSRedelivered()));
    }

    @Override
    public void commit() throws Exception {
        if (isTransacted()) {
            session.commit();
        } else {
            inHand.acknowledge();
        }
    }

    @Override
    public void rollBack() throws Exception {
        if (isTransacted()) {
            session.rollback();
        } else {
            session.recover();
        }
    }

    @Override
    public void leave() throws JMSException {
        connection.close();
    }

    @Override
    public void cut() throws IOException {
        socket.close();
        try {
            connection.close();
        } catch (JMSException expected) {
            // It cannot say goodbye, but it has stopped its threads.
        }
    }
}
