package io.waybill.bench.load;

import io.waybill.bench.check.GroupPlan;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** The producers of one run. They send in bursts, and each burst continues the groups where the last one stopped. */
public final class LoadProducers {
    private static final int STOMP_WINDOW = 100;
    /** A producer looks at the consumers this often while it sends as many messages as it may be ahead. */
    private static final int CHECKS_IN_A_LEAD = 200;

    private static final long LEAD_PAUSE_MS = 2;
    /** The names of millions of groups would not fit the heap, so further ones are made for each send. */
    private static final int NAMES_KEPT = 1_000_000;

    private final LoadClient client;
    private final TrafficShape shape;
    private final GroupPlan plan;
    private final String[] groupNames;
    private final List<Producer> producers = new ArrayList<>();
    private LongSupplier consumed = () -> Long.MAX_VALUE;
    private volatile boolean stopping;

    public LoadProducers(LoadClient client, TrafficShape shape, String destinationName) throws JMSException {
        this.client = client;
        this.shape = shape;
        this.plan = shape.plan();
        this.groupNames = IntStream.range(0, Math.min(shape.groups(), NAMES_KEPT))
                .mapToObj(group -> "g" + group)
                .toArray(String[]::new);
        for (int number = 0; number < shape.producers(); number++) {
            LoadSender sender = switch (shape.sending()) {
                case STOMP_RECEIPTS -> StompSender.open(client, destinationName, STOMP_WINDOW);
                case STOMP_BLOCKING -> StompSender.open(client, destinationName, 1);
                case AMQP_PIPELINED -> new AmqpSender(client, destinationName);
                default -> JmsSender.open(client, shape, destinationName);
            };
            producers.add(new Producer(number, sender));
        }
    }

    /** Holds later bursts to {@link TrafficShape#maxLead} messages ahead of this count. */
    public void keepPaceWith(LongSupplier consumedSoFar) {
        consumed = consumedSoFar;
    }

    /** Sends for this long, and returns once all of it is confirmed. */
    public void sendFor(Duration duration) throws InterruptedException {
        List<Thread> threads = startBurst(number -> Long.MAX_VALUE);
        TimeUnit.NANOSECONDS.sleep(duration.toNanos());
        stopping = true;
        awaitEnd(threads);
    }

    /** Sends this many messages, and returns once they are confirmed. */
    public void send(long count) {
        awaitEnd(startBurst(number -> (count + producers.size() - 1 - number) / producers.size()));
    }

    public long sent() {
        long total = 0;
        for (Producer producer : producers) {
            total += producer.sent.get();
        }
        return total;
    }

    public long sentToFirstGroups(int groups) {
        long[] sent = sentByProducer();
        return IntStream.range(0, groups)
                .mapToLong(group -> plan.sentTo(group, sent))
                .sum();
    }

    public long[] sentByProducer() {
        return producers.stream().mapToLong(producer -> producer.sent.get()).toArray();
    }

    private List<Thread> startBurst(IntToLongFunction quotaByProducer) {
        stopping = false;
        long startNs = System.nanoTime();
        List<Thread> threads = new ArrayList<>();
        for (Producer producer : producers) {
            long quota = quotaByProducer.applyAsLong(producer.number);
            threads.add(client.spawn("producer-" + producer.number, () -> producer.send(quota, startNs)));
        }
        return threads;
    }

    private void awaitEnd(List<Thread> threads) {
        client.await(
                () -> threads.stream().noneMatch(Thread::isAlive),
                this::sent,
                () -> "producers are blocked after " + sent() + " sends");
    }

    private final class Producer {
        final int number;
        final AtomicLong sent = new AtomicLong();
        private final LoadSender sender;
        private final byte[] body = new byte[shape.bodyBytes()];

        Producer(int number, LoadSender sender) {
            this.number = number;
            this.sender = sender;
            new Random(number).nextBytes(body);
        }

        void send(long quota, long startNs) throws JMSException, InterruptedException {
            long index = sent.get();
            int leadCheckInterval = Math.max(1, shape.maxLead() / CHECKS_IN_A_LEAD);
            boolean scheduled = shape.sending() == TrafficShape.Sending.SCHEDULED;
            for (long inBurst = 0; inBurst < quota && !stopping; inBurst++) {
                if (index % leadCheckInterval == 0) {
                    awaitConsumers();
                }
                long dueNs = shape.isPaced() ? awaitTurn(inBurst, startNs) : scheduled ? System.nanoTime() : 0;
                int group = plan.groupOf(number, index);
                BodyHeader.write(body, group, plan.sequenceOf(number, index), dueNs);
                sender.send(group < NAMES_KEPT ? groupNames[group] : "g" + group, body);
                sent.lazySet(++index);
            }
            sender.flush();
        }

        private void awaitConsumers() throws InterruptedException {
            while (sent() - consumed.getAsLong() > shape.maxLead() && !stopping) {
                TimeUnit.MILLISECONDS.sleep(LEAD_PAUSE_MS);
            }
        }

        /** The timetable never shifts, so a broker that delays one send is charged for those it held up too. */
        private long awaitTurn(long inBurst, long startNs) {
            long slot = inBurst * shape.producers() + number;
            long dueNs = startNs + TimeUnit.SECONDS.toNanos(slot) / shape.ratePerSecond();
            for (long earlyNs = dueNs - System.nanoTime(); earlyNs > 0; earlyNs = dueNs - System.nanoTime()) {
                LockSupport.parkNanos(earlyNs);
            }
            return dueNs;
        }
    }
}
