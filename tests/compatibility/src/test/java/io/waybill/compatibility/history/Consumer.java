package io.waybill.compatibility.history;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Takes from a queue, or from a durable subscription of its own, and writes each message down before it settles it. */
final class Consumer extends Application {
    private static final long WAIT_MS = 100;

    final String inbox;

    private final Random random;
    private final Session session;
    private final MessageConsumer consumer;

    Consumer(String name, History history, Connection connection, int ackMode, String source) throws JMSException {
        super(name, history, connection);
        random = new Random(name.hashCode());
        connection.setClientID(name);
        session = connection.createSession(ackMode == Session.SESSION_TRANSACTED, ackMode);
        if (destination(session, source) instanceof Topic topic) {
            inbox = name;
            consumer = session.createDurableSubscriber(topic, name);
        } else {
            inbox = source;
            consumer = session.createConsumer(destination(session, source));
        }
    }

    @Override
    void step() throws JMSException {
        Message first = consumer.receive(WAIT_MS);
        if (first == null) {
            return;
        }
        if (session.getTransacted()) {
            transact(first);
        } else {
            acknowledge(first);
        }
    }

    @Override
    void lastStep() {
        // Every step leaves nothing open.
    }

    /** The broker does not answer an acknowledgement, so it stays in doubt. */
    private void acknowledge(Message message) throws JMSException {
        Letter letter = noted(message, new Attempt());
        try {
            message.acknowledge();
            history.taken(inbox, letter);
            successes.incrementAndGet();
        } catch (JMSException e) {
            history.failed("acknowledge", e);
        }
    }

    private void transact(Message first) throws JMSException {
        Attempt attempt = new Attempt();
        List<Letter> letters = new ArrayList<>();
        for (Message next = first; next != null; ) {
            letters.add(noted(next, attempt));
            next = letters.size() < MAX_IN_TRANSACTION ? consumer.receiveNoWait() : null;
        }
        try {
            if (random.nextInt(ROLLBACK_ODDS) == 0) {
                attempt.abandoned();
                session.rollback();
                return;
            }
            session.commit();
            attempt.confirmed();
            successes.incrementAndGet();
        } catch (JMSException e) {
            history.failed("consumer's transaction", e);
        }
        if (!attempt.is(Attempt.Outcome.ABANDONED)) {
            letters.forEach(letter -> history.taken(inbox, letter));
        }
    }

    private Letter noted(Message message, Attempt settlement) throws JMSException {
        Letter letter = new Letter(
                message.getStringProperty(SENT_TO), message.getStringProperty(GROUP), message.getIntProperty(NUMBER));
        boolean intact = message instanceof TextMessage text && letter.body().equals(text.getText());
        history.received(inbox, name, letter, message.getJMSRedelivered(), intact, settlement);
        return letter;
    }
}
