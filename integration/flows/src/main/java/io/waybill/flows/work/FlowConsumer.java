package io.waybill.flows.work;

import io.waybill.core.engine.Client;
import io.waybill.core.engine.Delivery;
import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Subscriber;
import io.waybill.core.engine.SubscriberLink;
import io.waybill.core.engine.Subscription;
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
        Subscriber subscribe(Client client, SubscriberLink link) throws Refusal;

        /** Its subscription, if the messages of that end with its connection. */
        default @Nullable Subscription nonDurable() {
            return null;
        }

        /** How the trace names it. */
        String maker();

        /** Ends by committing the work. */
        void handle(FlowDelivery taken, FlowTransaction work) throws Exception;
    }

    private final Flow flow;
    private final Job job;
    private final Thread thread;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private volatile Line line;
    private volatile @Nullable Subscription toKeep;

    /** Returns once it is subscribed. */
    public static FlowConsumer start(Flow flow, Job job) throws Refusal {
        Line kept = flow.keptSubscription().take(job.nonDurable());
        FlowConsumer feeder = new FlowConsumer(flow, job, kept != null ? kept : Line.open(job));
        feeder.thread.start();
        return feeder;
    }

    /** Lets each finish its message, for as long as the grace lasts. After that the message goes back. */
    public static void stop(List<FlowConsumer> feeders) {
        feeders.forEach(FlowConsumer::beginStop);
        long beganNs = System.nanoTime();
        for (FlowConsumer feeder : feeders) {
            long deadlineNs = beganNs + TimeUnit.MILLISECONDS.toNanos(feeder.flow.stopGraceMs());
            try {
                TimeUnit.NANOSECONDS.timedJoin(feeder.thread, deadlineNs - System.nanoTime());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            Subscription kept = feeder.toKeep;
            if (kept != null && !feeder.thread.isAlive()) {
                feeder.flow.keptSubscription().keep(kept, feeder.line);
            } else {
                feeder.line.close();
                feeder.thread.interrupt();
            }
        }
    }

    private FlowConsumer(Flow flow, Job job, Line line) {
        this.flow = flow;
        this.job = job;
        this.line = line;
        this.thread = FlowHost.threadsNamed("flow-" + flow.id()).newThread(this::run);
    }

    private void beginStop() {
        toKeep = flow.keptSubscription().isReloading() ? job.nonDurable() : null;
        stopping.countDown();
        line.arrivals.add(Optional.empty());
    }

    private void run() {
        try {
            while (stopping.getCount() > 0) {
                if (line.session.hasEnded()) {
                    reconnect();
                    continue;
                }
                Optional<FlowDelivery> next = line.arrivals.poll(POLL_MS, TimeUnit.MILLISECONDS);
                if (next != null && next.isPresent() && stopping.getCount() > 0) {
                    handle(next.get());
                } else if (next != null && next.isPresent()) {
                    line.arrivals.addFirst(next);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            if (toKeep == null) {
                line.close();
            }
        }
    }

    private void handle(FlowDelivery taken) {
        FlowTransaction work = FlowTransaction.forMessage(line.session, job.maker(), taken);
        flow.began();
        try {
            job.handle(taken, work);
            flow.ended(null);
        } catch (Exception | LinkageError | AssertionError | StackOverflowError failure) {
            String cause = ExceptionChain.describe(failure);
            work.reject(taken, cause);
            flow.ended("Failed on " + taken.message().id() + ": " + cause);
        }
    }

    /** The engine ends a connection that misses the ack-timeout, or whose group an operator releases. */
    private void reconnect() throws InterruptedException {
        if (!stopping.await(RECONNECT_MS, TimeUnit.MILLISECONDS)) {
            try {
                line = Line.open(job);
            } catch (Refusal refusal) {
                flow.report("Cannot subscribe again: " + refusal.getMessage());
            }
        }
    }

    /** One subscription. The engine's prefetch bounds its arrivals, and an empty one only wakes the thread. */
    static final class Line implements SubscriberLink {
        final FlowSession session;
        final BlockingDeque<Optional<FlowDelivery>> arrivals = new LinkedBlockingDeque<>();
        private @Nullable Subscriber subscriber;

        private Line(FlowSession session) {
            this.session = session;
        }

        static Line open(Job job) throws Refusal {
            Line line = new Line(job.connect());
            try {
                line.session.run(client -> line.subscriber = job.subscribe(client, line));
            } catch (Refusal refusal) {
                line.close();
                throw refusal;
            }
            return line;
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
