package io.waybill.bench.load;

import io.waybill.bench.check.DeliveryFaults;
import io.waybill.bench.check.SequenceCheck;
import io.waybill.bench.load.TrafficShape.Receiving;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/** The consumers of one run. Every message they receive passes through a {@link SequenceCheck}. */
public final class LoadConsumers {
    private static final String SUBSCRIPTION = "bench";
    private static final long RECEIVE_TIMEOUT_MS = 10;
    /** How long to keep listening after the last message, for duplicates that trail it. */
    private static final long LINGER_MS = 100;

    private final LoadClient client;
    private final TrafficShape shape;
    private final FailingGroups failures;
    private final boolean ofBacklog;
    private final List<SequenceCheck> checks = new ArrayList<>();
    private final List<Consumer> consumers = new ArrayList<>();
    private final Recorder latenciesNs = new Recorder(3);
    private volatile boolean draining;
    private volatile boolean stopping;

    public LoadConsumers(LoadClient client, TrafficShape shape, String destinationName) throws JMSException {
        this(client, shape, destinationName, new FailingGroups(0));
    }

    /** Subscribes all consumers to an empty destination, then starts them. Transacted ones cannot fail. */
    public LoadConsumers(LoadClient client, TrafficShape shape, String destinationName, FailingGroups failures)
            throws JMSException {
        this(client, shape, destinationName, failures, false);
        start();
    }

    /** Consumers for a queue that already has messages. The broker sends ahead, but they wait for {@link #start}. */
    public static LoadConsumers ofBacklog(LoadClient client, TrafficShape shape, String destinationName)
            throws JMSException {
        return new LoadConsumers(client, shape, destinationName, new FailingGroups(0), true);
    }

    private LoadConsumers(
            LoadClient client, TrafficShape shape, String destinationName, FailingGroups failures, boolean ofBacklog)
            throws JMSException {
        this.client = client;
        this.shape = shape;
        this.failures = failures;
        this.ofBacklog = ofBacklog;
        for (int number = 0; number < shape.consumers(); number++) {
            // A queue's consumers share one stream of messages; each subscriber has its own.
            if (checks.isEmpty() || shape.isTopic()) {
                checks.add(new SequenceCheck(shape.plan()));
            }
            consumers.add(new Consumer(number, destinationName, checks.get(checks.size() - 1)));
        }
    }

    public void start() throws JMSException {
        for (Consumer consumer : consumers) {
            consumer.start();
        }
    }

    /** Distinct messages consumed: on a topic, by the slowest subscriber; in a transaction, once committed. */
    public long consumed() {
        long total = 0;
        long least = Long.MAX_VALUE;
        for (Consumer consumer : consumers) {
            long count = consumer.consumed.get();
            total += count;
            least = Math.min(least, count);
        }
        return shape.isTopic() ? least : total;
    }

    /** Waits until {@code count} messages are consumed, and fails the run if deliveries stop short of it. */
    public void awaitConsumed(long count) {
        draining = true;
        client.await(
                () -> consumed() >= count,
                this::consumed,
                () -> "messages are lost or stuck: " + consumed() + " of " + count + " arrived");
        draining = false;
    }

    /** From due time to delivery, for the paced messages since the last call. */
    public Histogram takeLatenciesNs() {
        return latenciesNs.getIntervalHistogram();
    }

    /** Closes the consumers, removes their subscriptions and judges all they received. */
    public DeliveryFaults finish(long[] sentByProducer) throws JMSException, InterruptedException {
        TimeUnit.MILLISECONDS.sleep(LINGER_MS);
        stopping = true;
        // Judged first, because a closing consumer may rightly hand its last optimized batch to the others.
        DeliveryFaults faults = checks.stream()
                .map(check -> check.faults(sentByProducer))
                .reduce(DeliveryFaults.CLEAN, DeliveryFaults::plus);
        for (Consumer consumer : consumers) {
            consumer.close();
        }
        client.throwIfFailed();
        return faults;
    }

    private final class Consumer {
        final AtomicLong consumed = new AtomicLong();
        private final SequenceCheck check;
        private final Connection connection;
        private final Session session;
        private final MessageConsumer subscription;
        private @Nullable Thread transactionThread;

        Consumer(int number, String destinationName, SequenceCheck check) throws JMSException {
            this.check = check;
            boolean transacted = shape.receiving() == Receiving.TRANSACTED;
            connection = shape.receiving() == Receiving.AMQP_AUTO_ACK
                    ? client.connectOverAmqp()
                    : connect(destinationName + "-" + number);
            session = connection.createSession(
                    transacted, transacted ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE);
            subscription = shape.isTopic()
                    ? session.createDurableSubscriber(new ActiveMQTopic(destinationName), SUBSCRIPTION)
                    : session.createConsumer(session.createQueue(destinationName));
        }

        private Connection connect(String clientId) throws JMSException {
            ActiveMQConnection stock = client.connect();
            stock.setClientID(clientId);
            stock.getRedeliveryPolicy().setMaximumRedeliveries(0);
            stock.setOptimizeAcknowledge(shape.receiving() == Receiving.OPTIMIZED_ACK || shape.isTopic());
            if (ofBacklog) {
                // Without the session's thread, the client lets new messages overtake those it buffered before start.
                stock.setAlwaysSessionAsync(true);
                stock.setWarnAboutUnstartedConnectionTimeout(-1);
            }
            return stock;
        }

        private @Nullable ByteSequence bodyOf(Message message) {
            try {
                return message instanceof ActiveMQMessage stock
                        ? stock.getContent()
                        : new ByteSequence(message.getBody(byte[].class));
            } catch (JMSException e) {
                client.fail(e);
                return null;
            }
        }

        void start() throws JMSException {
            if (session.getTransacted()) {
                // A listener runs on the socket's thread, which could never read the answer to its own commit.
                transactionThread = client.spawn("consumer", this::consumeInTransactions);
            } else {
                subscription.setMessageListener(message -> {
                    ByteSequence body = bodyOf(message);
                    if (fails(body)) {
                        giveUp();
                    } else if (inspect(body)) {
                        consumed.incrementAndGet();
                    }
                });
            }
            connection.start();
        }

        private void consumeInTransactions() throws JMSException {
            int uncommitted = 0;
            int distinct = 0;
            while (!stopping) {
                Message message = subscription.receive(RECEIVE_TIMEOUT_MS);
                if (message != null) {
                    uncommitted++;
                    distinct += inspect(bodyOf(message)) ? 1 : 0;
                }
                boolean lastOfBurst = message == null && draining && uncommitted > 0;
                if (uncommitted == TrafficShape.TRANSACTION_SIZE || lastOfBurst) {
                    session.commit();
                    consumed.addAndGet(distinct);
                    uncommitted = 0;
                    distinct = 0;
                }
            }
        }

        private boolean fails(@Nullable ByteSequence body) {
            return body != null
                    && body.length == shape.bodyBytes()
                    && failures.strike(
                            BodyHeader.group(body.data, body.offset), BodyHeader.sequence(body.data, body.offset));
        }

        /** Sends the same poison ack as a listener that throws, without the client logging a stack trace. */
        private void giveUp() {
            try {
                session.recover();
            } catch (JMSException e) {
                client.fail(e);
            }
        }

        /** Returns whether this is the message's first delivery. */
        private boolean inspect(@Nullable ByteSequence body) {
            if (body == null || body.length != shape.bodyBytes()) {
                check.deliveredForeign();
                return false;
            }
            if (shape.isPaced()) {
                latenciesNs.recordValue(System.nanoTime() - BodyHeader.dueNs(body.data, body.offset));
            }
            return check.delivered(
                    BodyHeader.group(body.data, body.offset), BodyHeader.sequence(body.data, body.offset));
        }

        void close() throws JMSException, InterruptedException {
            if (transactionThread != null) {
                transactionThread.join(LoadClient.STALL_LIMIT.toMillis());
            }
            subscription.close();
            if (shape.isTopic()) {
                session.unsubscribe(SUBSCRIPTION);
            }
        }
    }
}
