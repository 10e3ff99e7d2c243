package io.waybill.bench.load;

import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;

/** Queues and connections that do nothing but exist. */
public final class IdleClients {
    private IdleClients() {}

    /** Leaves one persistent message on each queue, so that no broker can forget it, and opens the connections. */
    public static void gather(LoadClient client, int queues, int idleConnections) throws JMSException {
        Session session = client.connect().createSession(true, Session.SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(null);
        for (int number = 1; number <= queues; number++) {
            producer.send(session.createQueue("crowd." + number), session.createTextMessage("waiting"));
            if (number % TrafficShape.TRANSACTION_SIZE == 0 || number == queues) {
                session.commit();
            }
        }
        for (int number = 0; number < idleConnections; number++) {
            client.connectIdle();
        }
    }
}
