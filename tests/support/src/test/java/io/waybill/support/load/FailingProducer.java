package io.waybill.support.load;

import io.waybill.support.history.ClientHistory;
import io.waybill.support.history.ProducedMessage;
import io.waybill.support.history.UnitOfWork;
import jakarta.jms.JMSException;
import java.util.Optional;
import java.util.SplittableRandom;

/** Sends the few messages that every consumer fails. Each takes the stock client six seconds to give up. */
final class FailingProducer extends Application {
    private static final long INTERVAL_US = 60_000_000;
    private static final long STEP_MS = 100;

    private final JmsSession session;
    private final MessageFactory messages;
    private long nextUs;

    FailingProducer(Role role, JmsSession session, LoadContext context, SplittableRandom random) {
        super(role, context, random);
        this.session = session;
        messages = new MessageFactory(name, context, random);
    }

    @Override
    void open() throws JMSException {
        session.open();
    }

    @Override
    boolean step() throws InterruptedException {
        if (ClientHistory.nowUs() > nextUs) {
            nextUs = ClientHistory.nowUs() + INTERVAL_US;
            send(newWork());
        }
        Thread.sleep(STEP_MS);
        return true;
    }

    private void send(UnitOfWork work) {
        Optional<ProducedMessage> message =
                messages.next(work, context.destinations().failing().destination());
        if (message.isPresent()) {
            history.asking(work);
            try {
                session.send(message.get(), false);
                history.confirmed(work);
            } catch (JMSException e) {
                history.failed(work, e);
            }
        }
    }
}
