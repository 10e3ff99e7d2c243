package io.waybill.flows.session;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Message;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One consumer, with a thread that gives a flow its messages. It holds one message of a backlog at a time, so a failure
 * can never let a later message of the same group get ahead.
 */
public final class FlowConsumer {
    public static final int PREFETCH = 1;

    private static final long POLL_MS = 200;
    private static final long RECONNECT_MS = 1_000;

    /** What differs between a flow's consumer and a mediation. */
    public interface Job {
        FlowSession connect() throws Refusal;

        /** Called on the engine's thread. */
        Subscriber subscribe(Session client, DeliveryListener link) throws Refusal;

        /** Its subscription, if the messages of that end with its connection. */
        default @Nullable Subscription nonDurable() {
            return null;
        }

        /** How the trace names it. */
        String producerName();

        /** Ends by committing the transaction. */
        void handle(FlowDelivery taken, FlowTransaction transaction) throws Exception;
    }

    private final Flow flow;
    private final Job job;
    private final Thread thread;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private volatile DeliveryQueue queue;
    private volatile @Nullable Subscription toKeep;

    /** Returns once it is subscribed. */
    public static FlowConsumer start(Flow flow, Job job) throws Refusal {
        DeliveryQueue kept = flow.subscriptionKeeper().take(job.nonDurable());
        FlowConsumer consumer = new FlowConsumer(flow, job, kept != null ? kept : DeliveryQueue.open(job));
        consumer.thread.start();
        return consumer;
    }

    /** Lets each finish its message, for as long as the grace lasts. After that the message goes back. */
    public static void stop(List<FlowConsumer> flowConsumers) {
        flowConsumers.forEach(FlowConsumer::beginStop);
        long beganNs = System.nanoTime();
        for (FlowConsumer consumer : flowConsumers) {
            long deadlineNs = beganNs + TimeUnit.MILLISECONDS.toNanos(consumer.flow.stopGraceMs());
            try {
                TimeUnit.NANOSECONDS.timedJoin(consumer.thread, deadlineNs - System.nanoTime());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            Subscription kept = consumer.toKeep;
            if (kept != null && !consumer.thread.isAlive()) {
                consumer.flow.subscriptionKeeper().keep(kept, consumer.queue);
            } else {
                consumer.queue.close();
                consumer.thread.interrupt();
            }
        }
    }

    private FlowConsumer(Flow flow, Job job, DeliveryQueue queue) {
        this.flow = flow;
        this.job = job;
        this.queue = queue;
        this.thread = FlowHost.threadsNamed("flow-" + flow.id()).newThread(this::run);
    }

    private void beginStop() {
        toKeep = flow.subscriptionKeeper().isReloading() ? job.nonDurable() : null;
        stopping.countDown();
        queue.arrivals.add(Optional.empty());
    }

    private void run() {
        try {
            while (stopping.getCount() > 0) {
                if (queue.session.hasEnded()) {
                    reconnect();
                    continue;
                }
                Optional<FlowDelivery> next = queue.arrivals.poll(POLL_MS, TimeUnit.MILLISECONDS);
                if (next != null && next.isPresent() && stopping.getCount() > 0) {
                    handle(next.get());
                } else if (next != null && next.isPresent()) {
                    queue.arrivals.addFirst(next);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            if (toKeep == null) {
                queue.close();
            }
        }
    }

    private void handle(FlowDelivery taken) {
        FlowTransaction transaction = FlowTransaction.forMessage(queue.session, job.producerName(), taken);
        flow.began();
        try {
            job.handle(taken, transaction);
            flow.ended(null);
        } catch (Exception | LinkageError | AssertionError | StackOverflowError failure) {
            String cause = ExceptionChain.describe(failure);
            transaction.reject(taken, cause);
            flow.ended("Failed on " + taken.message().id() + ": " + cause);
        }
    }

    /** The engine ends a connection that misses the ack-timeout, or whose group an operator releases. */
    private void reconnect() throws InterruptedException {
        if (!stopping.await(RECONNECT_MS, TimeUnit.MILLISECONDS)) {
            try {
                queue = DeliveryQueue.open(job);
            } catch (Refusal refusal) {
                flow.report("Cannot subscribe again: " + refusal.getMessage());
            }
        }
    }

    /** One subscription. The engine's prefetch bounds its arrivals, and an empty one only wakes the thread. */
    static final class DeliveryQueue implements DeliveryListener {
        final FlowSession session;
        final BlockingDeque<Optional<FlowDelivery>> arrivals = new LinkedBlockingDeque<>();
        private @Nullable Subscriber subscriber;

        private DeliveryQueue(FlowSession session) {
            this.session = session;
        }

        static DeliveryQueue open(Job job) throws Refusal {
            DeliveryQueue queue = new DeliveryQueue(job.connect());
            try {
                queue.session.run(client -> queue.subscriber = job.subscribe(client, queue));
            } catch (Refusal refusal) {
                queue.close();
                throw refusal;
            }
            return queue;
        }

        @Override
        public void deliver(Delivery delivery, Message message) {
            arrivals.add(Optional.of(new FlowDelivery(
                    Objects.requireNonNull(subscriber),
                    delivery,
                    message,
                    delivery.destination(),
                    delivery.redeliveries() + 1)));
        }

        @Override
        public void nothingPulled() {
            // It never pulls.
        }

        /** A stop is no fault of a message, so what it still holds does not count as delivered. */
        void close() {
            session.end(
                    client -> {
                        if (subscriber != null) {
                            subscriber.close(null);
                        }
                    },
                    "The flow was stopped");
        }
    }
}
