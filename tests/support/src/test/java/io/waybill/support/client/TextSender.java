package io.waybill.support.client;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.TextMessage;
import java.time.Duration;
import java.util.List;

/** A producer of text messages, which are persistent unless it is told otherwise. */
public record TextSender(JmsClient client, MessageProducer jms) {

    public TextSender persistent(boolean persistent) throws JMSException {
        jms.setDeliveryMode(persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
        return this;
    }

    public TextSender timeToLive(Duration time) throws JMSException {
        jms.setTimeToLive(time.toMillis());
        return this;
    }

    public TextSender send(String... texts) throws JMSException {
        return send(List.of(texts));
    }

    public TextSender send(List<String> texts) throws JMSException {
        for (String text : texts) {
            jms.send(text(text));
        }
        return this;
    }

    public TextSender send(Message message) throws JMSException {
        jms.send(message);
        return this;
    }

    public TextSender sendInGroup(String group, String... texts) throws JMSException {
        return sendInGroup(group, List.of(texts));
    }

    public TextSender sendInGroup(String group, List<String> texts) throws JMSException {
        for (String text : texts) {
            jms.send(grouped(group, text));
        }
        return this;
    }

    /** Sends with a JMSXGroupSeq: -1 closes the group, and 1 starts it afresh. */
    public TextSender sendInGroup(String group, int sequence, String text) throws JMSException {
        Message message = grouped(group, text);
        message.setIntProperty("JMSXGroupSeq", sequence);
        return send(message);
    }

    public TextMessage text(String text) throws JMSException {
        return client.session().createTextMessage(text);
    }

    public TextMessage grouped(String group, String text) throws JMSException {
        TextMessage message = text(text);
        message.setStringProperty("JMSXGroupID", group);
        return message;
    }

    public void commit() throws JMSException {
        client.session().commit();
    }

    public void rollback() throws JMSException {
        client.session().rollback();
    }
}
