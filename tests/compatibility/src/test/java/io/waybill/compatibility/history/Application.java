package io.waybill.compatibility.history;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.util.concurrent.atomic.AtomicLong;

/** One connection and one thread, which repeats a step until it is told to stop. */
abstract class Application {
    static final String TOPIC = "topic://";
    static final String NUMBER = "number";
    static final String SENT_TO = "sentTo";
    static final String GROUP = "JMSXGroupID";

    /** One transaction in so many is rolled back on purpose. */
    static final int ROLLBACK_ODDS = 10;

    static final int MAX_IN_TRANSACTION = 6;

    final String name;
    final History history;
    final Connection connection;
    final AtomicLong successes = new AtomicLong();

    private final Thread thread;
    private volatile boolean stopping;
    private volatile Throwable failure;

    Application(String name, History history, Connection connection) {
        this.name = name;
        this.history = history;
        this.connection = connection;
        thread = new Thread(this::work, name);
        thread.setDaemon(true);
    }

    abstract void step() throws JMSException, InterruptedException;

    abstract void lastStep() throws JMSException, InterruptedException;

    final void start() throws JMSException {
        connection.start();
        thread.start();
    }

    final void stop() {
        stopping = true;
    }

    final boolean hasStopped() {
        requireHealth();
        return !thread.isAlive();
    }

    final void requireHealth() {
        if (failure != null) {
            throw new AssertionError(name + " failed", failure);
        }
    }

    /** Also ends a call that waits for a broker that is gone. */
    final void abort() {
        stopping = true;
        thread.interrupt();
    }

    static Destination destination(Session session, String name) throws JMSException {
        return name.startsWith(TOPIC) ? session.createTopic(name.substring(TOPIC.length())) : session.createQueue(name);
    }

    private void work() {
        try {
            while (!stopping) {
                step();
            }
            lastStep();
        } catch (JMSException | InterruptedException | RuntimeException e) {
            failure = e;
        }
    }
}
