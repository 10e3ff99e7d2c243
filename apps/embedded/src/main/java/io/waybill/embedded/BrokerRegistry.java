package io.waybill.embedded;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The brokers that run in this JVM. Names need not differ: the newest broker with a name answers to it. */
public final class BrokerRegistry {

    /** As in ActiveMQ, this name reaches some broker whenever one runs. */
    public static final String DEFAULT_NAME = "localhost";

    /** Newest first. */
    private static final Deque<EmbeddedBroker> RUNNING = new ArrayDeque<>();

    private BrokerRegistry() {}

    static synchronized void add(EmbeddedBroker broker) {
        RUNNING.addFirst(broker);
        BrokerRegistry.class.notifyAll();
    }

    static synchronized void remove(EmbeddedBroker broker) {
        RUNNING.remove(broker);
    }

    static synchronized boolean contains(EmbeddedBroker broker) {
        return RUNNING.contains(broker);
    }

    public static synchronized Optional<EmbeddedBroker> find(String name) {
        return RUNNING.stream()
                .filter(broker -> broker.name().equals(name))
                .findFirst()
                .or(() -> Optional.ofNullable(name.equals(DEFAULT_NAME) ? RUNNING.peekLast() : null));
    }

    /** Returns once {@link #find} would succeed, or the time is up. */
    public static synchronized void await(String name, long timeoutMs) throws InterruptedException {
        long left = TimeUnit.MILLISECONDS.toNanos(timeoutMs);
        while (left > 0 && find(name).isEmpty()) {
            long began = System.nanoTime();
            TimeUnit.NANOSECONDS.timedWait(BrokerRegistry.class, left);
            left -= System.nanoTime() - began;
        }
    }
}
