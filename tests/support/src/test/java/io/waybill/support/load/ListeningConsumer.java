package io.waybill.support.load;

import io.waybill.support.history.UnitOfWork;
import io.waybill.support.load.ClientSession.Received;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.SplittableRandom;

/** A message listener with automatic acknowledgement. It fails a message by throwing. */
final class ListeningConsumer extends Application {
    private static final long STEP_MS = 100;

    private final JmsSession session;
    private volatile Exception unexpected;

    ListeningConsumer(Role role, JmsSession session, LoadContext context, SplittableRandom random) {
        super(role, context, random);
        this.session = session;
    }

    @Override
    void open() throws JMSException {
        session.open();
        session.consumer.setMessageListener(this::onMessage);
    }

    /** The client's thread does the work, and would swallow an exception. */
    @Override
    boolean step() throws Exception {
        Thread.sleep(STEP_MS);
        if (unexpected != null) {
            throw unexpected;
        }
        return true;
    }

    private synchronized void onMessage(Message message) {
        UnitOfWork work = newWork();
        try {
            Received received = JmsSession.read(message);
            history.received(work, role.source(), received.body(), received.redelivered());
            rest(context.pace().holdMs());
        } catch (JMSException | InterruptedException | RuntimeException e) {
            unexpected = e;
        }
        if (failsOnPurpose()) {
            history.rolledBack(work, "on purpose");
            throw new IllegalStateException("The application fails this message");
        }
        history.asking(work);
        history.unanswered(work, "");
    }
}
