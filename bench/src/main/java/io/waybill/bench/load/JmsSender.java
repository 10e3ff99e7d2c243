package io.waybill.bench.load;

import io.waybill.bench.load.TrafficShape.Receiving;
import io.waybill.bench.load.TrafficShape.Sending;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.activemq.ActiveMQMessageProducer;
import org.apache.activemq.AsyncCallback;
import org.apache.activemq.ScheduledMessage;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/** The ways in which the stock client sends. Persistent delivery is its default. */
final class JmsSender {
    private final TrafficShape shape;
    /** One for each consumer, or one for all. */
    private final List<ActiveMQDestination> targets;

    private JmsSender(TrafficShape shape, String destinationName) {
        this.shape = shape;
        this.targets = IntStream.range(0, shape.receiving() == Receiving.OWN_QUEUES ? shape.consumers() : 1)
                .mapToObj(consumer -> shape.target(destinationName, consumer))
                .toList();
    }

    static LoadSender open(LoadClient client, TrafficShape shape, String destinationName) throws JMSException {
        return new JmsSender(shape, destinationName).open(client);
    }

    private LoadSender open(LoadClient client) throws JMSException {
        return switch (shape.sending()) {
            case BLOCKING, NON_PERSISTENT, SCHEDULED -> new Plain(client.connect());
            case PIPELINED -> new Pipelined(client);
            case TRANSACTED -> new Transacted(client.connect(), TrafficShape.TRANSACTION_SIZE);
            case COMMIT_EACH -> new Transacted(client.connect(), 1);
            case XA -> new Transacted(client.connectForXa(), 1);
            case NEW_CONNECTION -> new Reconnecting(client.factory());
            case REQUESTING -> new Requesting(client.connect());
            case STOMP_RECEIPTS, STOMP_BLOCKING, AMQP_PIPELINED ->
                throw new IllegalArgumentException("the stock client speaks only OpenWire");
        };
    }

    /** Wraps the body without a copy, which is safe because the TCP transport writes it before send returns. */
    static ActiveMQBytesMessage message(@Nullable String group, byte[] body) {
        ActiveMQBytesMessage message = new ActiveMQBytesMessage();
        message.setGroupID(group);
        message.setContent(new ByteSequence(body));
        return message;
    }

    private ActiveMQBytesMessage shaped(String group, byte[] body) throws JMSException {
        ActiveMQBytesMessage message = message(shape.sendsGroupIds() ? group : null, body);
        if (shape.receiving() == Receiving.SELECTORS) {
            message.setIntProperty(TrafficShape.CONSUMER_PROPERTY, consumerOf(body));
        }
        if (shape.sending() == Sending.SCHEDULED) {
            message.setLongProperty(ScheduledMessage.AMQ_SCHEDULED_DELAY, TrafficShape.SCHEDULED_DELAY_MS);
        }
        return message;
    }

    private int consumerOf(byte[] body) {
        return shape.consumerOf(BodyHeader.group(body, 0));
    }

    private Destination targetOf(byte[] body) {
        return targets.get(targets.size() == 1 ? 0 : consumerOf(body));
    }

    private ActiveMQMessageProducer producerIn(Session session) throws JMSException {
        var producer = (ActiveMQMessageProducer) session.createProducer(targets.size() == 1 ? targets.get(0) : null);
        if (shape.sending() == Sending.NON_PERSISTENT) {
            producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        }
        return producer;
    }

    private final class Plain implements LoadSender {
        private final ActiveMQMessageProducer producer;

        Plain(Connection connection) throws JMSException {
            producer = producerIn(connection.createSession());
        }

        @Override
        public void send(String group, byte[] body) throws JMSException {
            producer.send(targetOf(body), shaped(group, body));
        }
    }

    private final class Reconnecting implements LoadSender {
        private final ConnectionFactory factory;

        Reconnecting(ConnectionFactory factory) {
            this.factory = factory;
        }

        @Override
        public void send(String group, byte[] body) throws JMSException {
            try (Connection connection = factory.createConnection()) {
                new Plain(connection).send(group, body);
            }
        }
    }

    private final class Requesting implements LoadSender {
        private final ActiveMQMessageProducer producer;
        private final Destination replyQueue;
        private final MessageConsumer replies;

        Requesting(Connection connection) throws JMSException {
            Session session = connection.createSession();
            replyQueue = session.createTemporaryQueue();
            replies = session.createConsumer(replyQueue);
            producer = producerIn(session);
            connection.start();
        }

        @Override
        public void send(String group, byte[] body) throws JMSException {
            ActiveMQBytesMessage request = shaped(group, body);
            request.setJMSReplyTo(replyQueue);
            producer.send(targetOf(body), request);
            if (!(replies.receive(LoadClient.STALL_LIMIT.toMillis()) instanceof ActiveMQMessage reply)) {
                throw new IllegalStateException("a request got no reply");
            }
            ByteSequence echo = reply.getContent();
            if (echo == null
                    || !Arrays.equals(echo.data, echo.offset, echo.offset + echo.length, body, 0, body.length)) {
                throw new IllegalStateException("a reply is not that of the last request");
            }
        }

        @Override
        public void flush() throws JMSException {
            if (replies.receiveNoWait() != null) {
                throw new IllegalStateException("there are more replies than requests");
            }
        }
    }

    private final class Pipelined implements LoadSender, AsyncCallback {
        private final ActiveMQMessageProducer producer;
        private final LoadClient client;
        private final SendWindow window = new SendWindow();

        Pipelined(LoadClient client) throws JMSException {
            this.producer = producerIn(client.connect().createSession());
            this.client = client;
        }

        @Override
        public void send(String group, byte[] body) throws JMSException, InterruptedException {
            window.awaitRoom();
            // Failover keeps what is unconfirmed and sends it again, by when the producer has reused the body.
            producer.send(targetOf(body), shaped(group, client.failsOver() ? body.clone() : body), this);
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

    private final class Transacted implements LoadSender {
        private final LoadTransactions transactions;
        private final ActiveMQMessageProducer producer;
        private final int size;
        private int uncommitted;

        Transacted(Connection connection, int size) throws JMSException {
            this.transactions = LoadTransactions.on(connection);
            this.producer = producerIn(transactions.session());
            this.size = size;
        }

        @Override
        public void send(String group, byte[] body) throws JMSException {
            if (uncommitted == 0) {
                transactions.begin();
            }
            producer.send(targetOf(body), shaped(group, body));
            if (++uncommitted == size) {
                flush();
            }
        }

        @Override
        public void flush() throws JMSException {
            if (uncommitted > 0) {
                transactions.commit();
                uncommitted = 0;
            }
        }
    }
}
