package io.waybill.compatibility.history;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.apache.activemq.ActiveMQMessageProducer;
import org.apache.activemq.AsyncCallback;

/** Sends numbered messages to groups of its own. It never repeats one that is in doubt: only the stock client does. */
final class Producer extends Application {
    enum Style {
        /** Waits for each confirmation. */
        PLAIN,
        /** Has several sends unconfirmed at once. */
        PIPELINED,
        TRANSACTED
    }

    private static final int GROUPS = 4;
    private static final int MAX_PIPELINED = 8;

    /** Bounds the backlog of a group, and so the time that the end of a run takes. */
    private static final int MAX_LEAD = 100;

    private final Style style;
    private final String destination;
    private final Duration pause;
    private final Random random;
    private final Session session;
    private final ActiveMQMessageProducer producer;
    private final int[] lastNumbers = new int[GROUPS];

    Producer(String name, History history, Connection connection, Style style, String destination, Duration pause)
            throws JMSException {
        super(name, history, connection);
        this.style = style;
        this.destination = destination;
        this.pause = pause;
        random = new Random(name.hashCode());
        session = connection.createSession(style == Style.TRANSACTED, Session.AUTO_ACKNOWLEDGE);
        producer = (ActiveMQMessageProducer) session.createProducer(destination(session, destination));
    }

    @Override
    void step() throws JMSException, InterruptedException {
        Thread.sleep(pause.toMillis());
        if (lastLetters().stream().anyMatch(letter -> history.distanceTo(letter) > MAX_LEAD)) {
            Thread.sleep(1);
            return;
        }
        switch (style) {
            case PLAIN -> sendAndWait(next(random.nextInt(GROUPS)));
            case PIPELINED -> sendAll(several(MAX_PIPELINED));
            case TRANSACTED -> transact(several(MAX_IN_TRANSACTION), random.nextInt(ROLLBACK_ODDS) > 0);
        }
    }

    /** Ends each group with a confirmed message. Whatever is to come of the group comes before that. */
    @Override
    void lastStep() throws JMSException {
        for (int group = 0; group < GROUPS; group++) {
            boolean confirmed = false;
            while (!confirmed && !Thread.currentThread().isInterrupted()) {
                Letter last = next(group);
                confirmed = style == Style.TRANSACTED ? transact(List.of(last), true) : sendAndWait(last);
            }
        }
    }

    /** For its own thread, or for any once it has stopped. */
    List<Letter> lastLetters() {
        return IntStream.range(0, GROUPS).mapToObj(this::last).toList();
    }

    private boolean sendAndWait(Letter letter) throws JMSException {
        Attempt attempt = new Attempt();
        Message message = written(letter, attempt);
        try {
            producer.send(message);
        } catch (JMSException e) {
            history.failed("send", e);
            return false;
        }
        confirm(attempt);
        return true;
    }

    private void sendAll(List<Letter> letters) throws JMSException, InterruptedException {
        CountDownLatch answers = new CountDownLatch(letters.size());
        for (Letter letter : letters) {
            Attempt attempt = new Attempt();
            producer.send(written(letter, attempt), new AsyncCallback() {
                @Override
                public void onSuccess() {
                    confirm(attempt);
                    answers.countDown();
                }

                @Override
                public void onException(JMSException e) {
                    history.failed("send", e);
                    answers.countDown();
                }
            });
        }
        answers.await();
    }

    /** The stock client reports a rollback for a commit whose answer was lost, so a failed commit stays in doubt. */
    private boolean transact(List<Letter> letters, boolean commit) throws JMSException {
        Attempt attempt = new Attempt();
        for (Letter letter : letters) {
            producer.send(written(letter, attempt));
        }
        try {
            if (commit) {
                session.commit();
                confirm(attempt);
                return true;
            }
            attempt.abandoned();
            session.rollback();
        } catch (JMSException e) {
            history.failed("producer's transaction", e);
        }
        return false;
    }

    private void confirm(Attempt attempt) {
        attempt.confirmed();
        successes.incrementAndGet();
    }

    private List<Letter> several(int most) {
        List<Letter> letters = new ArrayList<>();
        for (int left = 1 + random.nextInt(most); left > 0; left--) {
            letters.add(next(random.nextInt(GROUPS)));
        }
        return letters;
    }

    private Letter next(int group) {
        lastNumbers[group]++;
        return last(group);
    }

    private Letter last(int group) {
        return new Letter(destination, style + "-" + group, lastNumbers[group]);
    }

    private Message written(Letter letter, Attempt attempt) throws JMSException {
        Message message = session.createTextMessage(letter.body());
        message.setStringProperty(SENT_TO, letter.destination());
        message.setStringProperty(GROUP, letter.group());
        message.setIntProperty(NUMBER, letter.number());
        history.sending(letter, attempt);
        return message;
    }
}
