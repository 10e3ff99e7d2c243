package io.waybill.support.load;

import io.waybill.support.history.ProducedMessage;
import io.waybill.support.history.UnitOfWork;
import jakarta.jms.JMSException;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.ActiveMQMessageProducer;
import org.apache.activemq.AsyncCallback;

/** Has several sends unconfirmed at once. The callback is a class of the 6.3.3 client, so it needs that one. */
final class PipelinedProducer extends Application {
    private final JmsSession session;
    private final MessageFactory messages;
    private final Semaphore answers = new Semaphore(0);
    private final AtomicBoolean confirmed = new AtomicBoolean();

    PipelinedProducer(Role role, JmsSession session, LoadContext context, SplittableRandom random) {
        super(role, context, random);
        this.session = session;
        messages = new MessageFactory(name, context, random);
    }

    @Override
    void open() throws JMSException {
        session.open();
    }

    @Override
    boolean step() throws JMSException, InterruptedException {
        pause();
        String destination = context.destinations().any(random);
        int sent = 0;
        for (int left = 1 + random.nextInt(role.mode().maxSent); left > 0; left--) {
            UnitOfWork work = newWork();
            Optional<ProducedMessage> message = messages.next(work, destination);
            if (message.isPresent()) {
                send(work, message.get());
                sent++;
            }
        }
        answers.acquire(sent);
        return confirmed.getAndSet(false);
    }

    private void send(UnitOfWork work, ProducedMessage message) throws JMSException {
        history.asking(work);
        ((ActiveMQMessageProducer) session.producer)
                .send(
                        session.destination(message.destination()),
                        session.write(message, context.destinations().isGrouped(message.destination())),
                        new AsyncCallback() {
                            @Override
                            public void onSuccess() {
                                history.confirmed(work);
                                confirmed.set(true);
                                answers.release();
                            }

                            @Override
                            public void onException(JMSException e) {
                                history.failed(work, e);
                                answers.release();
                            }
                        });
    }
}
