package io.waybill.bench.load;

import io.waybill.bench.load.TrafficShape.Sending;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import org.apache.activemq.ActiveMQMessageProducer;
import org.apache.activemq.AsyncCallback;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.util.ByteSequence;

/** The three ways in which the stock client sends. Persistent delivery is its default. */
final class JmsSender {
    private JmsSender() {}

    static LoadSender open(LoadClient client, Sending sending, Destination destination) throws JMSException {
        int mode = sending == Sending.TRANSACTED ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE;
        Session session = client.connect().createSession(sending == Sending.TRANSACTED, mode);
        var producer = (ActiveMQMessageProducer) session.createProducer(destination);
        return switch (sending) {
            case BLOCKING -> new Blocking(producer);
            case PIPELINED -> new Pipelined(producer, client);
            case TRANSACTED -> new Transacted(producer, session);
            case STOMP_RECEIPTS, AMQP_PIPELINED ->
                throw new IllegalArgumentException("the stock client speaks only OpenWire");
        };
    }

    /** Wraps the body without a copy, which is safe because the TCP transport writes it before send returns. */
    static ActiveMQBytesMessage message(String group, byte[] body) {
        ActiveMQBytesMessage message = new ActiveMQBytesMessage();
        message.setGroupID(group);
        message.setContent(new ByteSequence(body));
        return message;
    }

    private record Blocking(ActiveMQMessageProducer producer) implements LoadSender {
        @Override
        public void send(String group, byte[] body) throws JMSException {
            producer.send(message(group, body));
        }

        @Override
        public void flush() {
            // Each send has waited for its own confirmation.
        }
    }

    private static final class Pipelined implements LoadSender, AsyncCallback {
        private final ActiveMQMessageProducer producer;
        private final LoadClient client;
        private final SendWindow window = new SendWindow();

        Pipelined(ActiveMQMessageProducer producer, LoadClient client) {
            this.producer = producer;
            this.client = client;
        }

        @Override
        public void send(String group, byte[] body) throws JMSException, InterruptedException {
            window.awaitRoom();
            // Failover keeps what is unconfirmed and sends it again, by when the producer has reused the body.
            producer.send(message(group, client.failsOver() ? body.clone() : body), this);
        }

        @Override
        public void flush() throws InterruptedException {
            window.awaitAllConfirmed();
        }

        @Override
        public void onSuccess() {
            window.confirmed();
        }

        @Override
        public void onException(JMSException refusal) {
            client.fail(refusal);
        }
    }

    private static final class Transacted implements LoadSender {
        private final ActiveMQMessageProducer producer;
        private final Session session;
        private int uncommitted;

        Transacted(ActiveMQMessageProducer producer, Session session) {
            this.producer = producer;
            this.session = session;
        }

        @Override
        public void send(String group, byte[] body) throws JMSException {
            producer.send(message(group, body));
            if (++uncommitted == TrafficShape.TRANSACTION_SIZE) {
                flush();
            }
        }

        @Override
        public void flush() throws JMSException {
            if (uncommitted > 0) {
                session.commit();
                uncommitted = 0;
            }
        }
    }
}
