package io.waybill.bench.load;

import io.waybill.bench.load.TrafficShape.Sending;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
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
            case STOMP_RECEIPTS -> throw new IllegalArgumentException("the stock client does not speak STOMP");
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
        private static final int WINDOW = 1_000;
        /** The window opens in steps, or a full one would wake its producer for every single confirmation. */
        private static final int STEP = 50;

        private final ActiveMQMessageProducer producer;
        private final LoadClient client;
        private final Semaphore freeSteps = new Semaphore(WINDOW / STEP);
        private final AtomicLong confirmed = new AtomicLong();
        private long sent;

        Pipelined(ActiveMQMessageProducer producer, LoadClient client) {
            this.producer = producer;
            this.client = client;
        }

        @Override
        public void send(String group, byte[] body) throws JMSException, InterruptedException {
            if (sent++ % STEP == 0) {
                freeSteps.acquire();
            }
            // Failover keeps what is unconfirmed and sends it again, by when the producer has reused the body.
            producer.send(message(group, client.failsOver() ? body.clone() : body), this);
        }

        @Override
        public void flush() throws InterruptedException {
            while (confirmed.get() < sent) {
                TimeUnit.MILLISECONDS.sleep(1);
            }
        }

        @Override
        public void onSuccess() {
            if (confirmed.incrementAndGet() % STEP == 0) {
                freeSteps.release();
            }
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
