package io.waybill.support.client;

import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.waiting.Timeouts;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.ActiveMQMessageConsumer;

/** A consumer that fails the test when a message that it waits for does not come. */
public record TextReceiver(JmsClient client, MessageConsumer jms) {

    public Message next() throws JMSException {
        return next(1).get(0);
    }

    public List<Message> next(int count) throws JMSException {
        List<Message> messages = new ArrayList<>();
        while (messages.size() < count) {
            Message message = jms.receive(Timeouts.LIMIT.toMillis());
            if (message == null) {
                throw new AssertionError("Only " + messages.size() + " of " + count + " messages came");
            }
            messages.add(message);
        }
        return messages;
    }

    /** Receives exactly these texts next, in this order, and returns the last message. */
    public Message expect(String... texts) throws JMSException {
        return expect(List.of(texts));
    }

    public Message expect(List<String> texts) throws JMSException {
        List<Message> messages = next(texts.size());
        assertThat(messages).map(Messages::text).containsExactlyElementsOf(texts);
        return messages.get(messages.size() - 1);
    }

    public void expectNothing() throws JMSException {
        client.roundTrip();
        Message message = jms.receive(Timeouts.QUIET.toMillis());
        if (message != null) {
            throw new AssertionError("Expected no message, but got " + text(message));
        }
    }

    /** How many messages the client holds that the application has not yet asked for. For the 6.x client only. */
    public int prefetched() {
        return ((ActiveMQMessageConsumer) jms).getMessageSize();
    }

    public void awaitPrefetched(int count) {
        await(count + " prefetched messages").until(this::prefetched, prefetched -> prefetched == count);
    }

    public void commit() throws JMSException {
        client.session().commit();
    }

    public void rollback() throws JMSException {
        client.session().rollback();
    }

    /** Closes the whole connection, as an application does when it stops. */
    public void disconnect() throws JMSException {
        client.close();
    }
}
