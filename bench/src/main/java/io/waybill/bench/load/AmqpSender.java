package io.waybill.bench.load;

import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;

/** Sends with Qpid JMS, and hears of each confirmation in a CompletionListener. Persistent delivery is its default. */
final class AmqpSender implements LoadSender, CompletionListener {

    private final LoadClient client;
    private final Session session;
    private final MessageProducer producer;
    private final SendWindow window = new SendWindow();

    AmqpSender(LoadClient client, String queue) throws JMSException {
        this.client = client;
        session = client.connectOverAmqp().createSession();
        producer = session.createProducer(session.createQueue(queue));
    }

    @Override
    public void send(String group, byte[] body) throws JMSException, InterruptedException {
        window.awaitRoom();
        BytesMessage message = session.createBytesMessage();
        message.setStringProperty("JMSXGroupID", group);
        message.writeBytes(body);
        producer.send(message, this);
    }

    @Override
    public void flush() throws InterruptedException {
        window.awaitAllConfirmed();
    }

    @Override
    public void onCompletion(Message message) {
        window.confirmed();
    }

    @Override
    public void onException(Message message, Exception refusal) {
        client.fail(refusal);
    }
}
