package io.waybill.bench.load;

import io.waybill.bench.check.DeliveryFaults;
import io.waybill.bench.check.SequenceCheck;
import io.waybill.bench.load.TrafficShape.ClientSettings;
import io.waybill.bench.load.TrafficShape.Receiving;
import io.waybill.bench.load.TrafficShape.Sending;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQDestination;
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
    /** Brokers schedule by the wall clock, in whole milliseconds. */
    private static final long CLOCK_SLACK_MS = 5;
    /** The JMSType of the messages of {@link #awaitReachedFrom}, which do not count. */
    private static final String PROBE = "probe";

    private static final long PROBE_INTERVAL_MS = 20;

    private final LoadClient client;
    private final TrafficShape shape;
    private final String destinationName;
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
        this.destinationName = destinationName;
        this.failures = failures;
        this.ofBacklog = ofBacklog;
        for (int number = 0; number < shape.consumers(); number++) {
            // A queue's consumers share one stream of messages; each subscriber has its own.
            if (checks.isEmpty() || shape.isTopic()) {
                checks.add(new SequenceCheck(shape.plan()));
            }
            consumers.add(new Consumer(number, checks.get(checks.size() - 1)));
        }
    }

    public void start() throws JMSException {
        for (Consumer consumer : consumers) {
            consumer.start();
        }
    }

    /** Returns once a topic's subscribers get what this client publishes, which a bridge forwards only on demand. */
    public void awaitReachedFrom(LoadClient publisher) throws JMSException {
        Session session = publisher.connect().createSession();
        MessageProducer producer = session.createProducer(shape.target(destinationName, 0));
        BooleanSupplier reached = () -> consumers.stream().allMatch(consumer -> consumer.probed);
        Thread prober = publisher.spawn("prober", () -> {
            while (!reached.getAsBoolean()) {
                Message probe = session.createMessage();
                probe.setJMSType(PROBE);
                producer.send(probe);
                TimeUnit.MILLISECONDS.sleep(PROBE_INTERVAL_MS);
            }
        });
        publisher.await(() -> !prober.isAlive(), () -> 0, () -> "no message reaches the subscribers");
    }

    /** Before {@link #start}, opens a consumer for each message, for this long or until this many are consumed in all. */
    public void takeSingly(Duration duration, long total) {
        long startNs = System.nanoTime();
        BooleanSupplier more = () -> System.nanoTime() - startNs < duration.toNanos() && consumed() < total;
        List<Thread> threads = consumers.stream()
                .map(consumer -> client.spawn("consumer", () -> consumer.takeSingly(more)))
                .toList();
        client.await(
                () -> threads.stream().noneMatch(Thread::isAlive),
                this::consumed,
                () -> "a new consumer gets nothing of the backlog");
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
        return shape.promisesOrder() ? faults : faults.ignoringOrder();
    }

    private final class Consumer {
        final AtomicLong consumed = new AtomicLong();
        volatile boolean probed;
        private final int number;
        private final SequenceCheck check;
        private final Connection connection;
        private final @Nullable LoadTransactions transactions;
        private final Session session;
        private final @Nullable MessageProducer replies;
        private @Nullable MessageConsumer subscription;
        private @Nullable Thread transactionThread;

        Consumer(int number, SequenceCheck check) throws JMSException {
            this.number = number;
            this.check = check;
            connection = shape.receiving() == Receiving.AMQP_AUTO_ACK ? client.connectOverAmqp() : connect();
            transactions = switch (shape.receiving()) {
                case TRANSACTED, COMMIT_EACH, XA -> LoadTransactions.on(connection);
                default -> null;
            };
            session = transactions == null ? connection.createSession() : transactions.session();
            replies = shape.receiving() == Receiving.REPLYING ? session.createProducer(null) : null;
            subscription = shape.receiving() == Receiving.NEW_CONSUMER ? null : subscribe();
        }

        private Connection connect() throws JMSException {
            ActiveMQConnection stock = shape.receiving() == Receiving.XA ? client.connectForXa() : client.connect();
            stock.setClientID(destinationName + "-" + number);
            if (shape.client() == ClientSettings.TUNED) {
                stock.getRedeliveryPolicy().setMaximumRedeliveries(0);
                stock.setOptimizeAcknowledge(shape.receiving() == Receiving.OPTIMIZED_ACK || shape.isTopic());
            }
            if (shape.receiving() == Receiving.PREFETCH_ONE) {
                stock.getPrefetchPolicy().setQueuePrefetch(1);
            }
            if (ofBacklog) {
                // Without the session's thread, the client lets new messages overtake those it buffered before start.
                stock.setAlwaysSessionAsync(true);
                stock.setWarnAboutUnstartedConnectionTimeout(-1);
            }
            return stock;
        }

        private MessageConsumer subscribe() throws JMSException {
            ActiveMQDestination source = shape.source(destinationName, number);
            return switch (shape.receiving()) {
                case DURABLE_SUBSCRIPTIONS -> session.createDurableSubscriber((ActiveMQTopic) source, SUBSCRIPTION);
                case SELECTORS -> session.createConsumer(source, TrafficShape.CONSUMER_PROPERTY + " = " + number);
                case AMQP_AUTO_ACK -> session.createConsumer(session.createQueue(destinationName));
                default -> session.createConsumer(source);
            };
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

        void takeSingly(BooleanSupplier more) throws JMSException {
            connection.start();
            while (more.getAsBoolean()) {
                try (MessageConsumer once = subscribe()) {
                    Message message = once.receive(LoadClient.STALL_LIMIT.toMillis());
                    if (message != null) {
                        consume(message);
                    }
                }
            }
            connection.stop();
        }

        void start() throws JMSException {
            MessageConsumer source = subscription == null ? subscribe() : subscription;
            subscription = source;
            if (transactions != null) {
                // A listener runs on the socket's thread, which could never read the answer to its own commit.
                LoadTransactions own = transactions;
                transactionThread = client.spawn("consumer", () -> consumeIn(own, source));
            } else {
                source.setMessageListener(this::consume);
            }
            connection.start();
        }

        private void consume(Message message) {
            if (message instanceof ActiveMQMessage stock && PROBE.equals(stock.getType())) {
                probed = true;
                return;
            }
            ByteSequence body = bodyOf(message);
            try {
                if (fails(body)) {
                    // The same poison ack as from a listener that throws, without the client logging a stack trace.
                    session.recover();
                } else if (inspect(body)) {
                    reply(message, body);
                    consumed.incrementAndGet();
                }
            } catch (JMSException e) {
                client.fail(e);
            }
        }

        private void reply(Message request, @Nullable ByteSequence body) throws JMSException {
            if (replies != null) {
                ActiveMQBytesMessage reply = new ActiveMQBytesMessage();
                reply.setContent(body);
                replies.send(request.getJMSReplyTo(), reply);
            }
        }

        private void consumeIn(LoadTransactions own, MessageConsumer source) throws JMSException {
            int size = shape.receiving() == Receiving.TRANSACTED ? TrafficShape.TRANSACTION_SIZE : 1;
            int uncommitted = 0;
            int distinct = 0;
            own.begin();
            while (!stopping) {
                Message message = source.receive(RECEIVE_TIMEOUT_MS);
                if (message != null) {
                    uncommitted++;
                    distinct += inspect(bodyOf(message)) ? 1 : 0;
                }
                boolean lastOfBurst = message == null && draining && uncommitted > 0;
                if (uncommitted == size || lastOfBurst) {
                    own.commit();
                    consumed.addAndGet(distinct);
                    uncommitted = 0;
                    distinct = 0;
                    own.begin();
                }
            }
            own.commit();
        }

        private boolean fails(@Nullable ByteSequence body) {
            return body != null
                    && body.length == shape.bodyBytes()
                    && failures.strike(
                            BodyHeader.group(body.data, body.offset), BodyHeader.sequence(body.data, body.offset));
        }

        /** Returns whether this is the message's first delivery. */
        private boolean inspect(@Nullable ByteSequence body) {
            if (body == null || body.length != shape.bodyBytes()) {
                check.deliveredForeign();
                return false;
            }
            int group = BodyHeader.group(body.data, body.offset);
            if (shape.isPartitioned() && shape.consumerOf(group) != number) {
                client.fail(new IllegalStateException("a consumer got a message that was meant for another"));
            }
            if (shape.isPaced()) {
                latenciesNs.recordValue(ageNs(body));
            }
            if (shape.sending() == Sending.SCHEDULED
                    && TimeUnit.NANOSECONDS.toMillis(ageNs(body)) < TrafficShape.SCHEDULED_DELAY_MS - CLOCK_SLACK_MS) {
                client.fail(new IllegalStateException("a scheduled message arrived before its time"));
            }
            return check.delivered(group, BodyHeader.sequence(body.data, body.offset));
        }

        private long ageNs(ByteSequence body) {
            return System.nanoTime() - BodyHeader.dueNs(body.data, body.offset);
        }

        void close() throws JMSException, InterruptedException {
            if (transactionThread != null) {
                transactionThread.join(LoadClient.STALL_LIMIT.toMillis());
            }
            if (subscription != null) {
                subscription.close();
            }
            if (shape.receiving() == Receiving.DURABLE_SUBSCRIPTIONS) {
                session.unsubscribe(SUBSCRIPTION);
            }
        }
    }
}
