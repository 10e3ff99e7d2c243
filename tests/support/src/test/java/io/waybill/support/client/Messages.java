package io.waybill.support.client;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.util.List;
import java.util.stream.IntStream;

/** Makes texts to send, and reads messages without checked exceptions, for use in streams and listeners. */
public final class Messages {

    private Messages() {}

    /** {@code numbered("A", 3)} is A1, A2, A3. */
    public static List<String> numbered(String prefix, int count) {
        return IntStream.rangeClosed(1, count).mapToObj(n -> prefix + n).toList();
    }

    /** The label, filled up with spaces. {@link #text} takes them off again. */
    public static String padded(String label, int length) {
        return label + " ".repeat(length - label.length());
    }

    public static String text(Message message) {
        return read(() -> ((TextMessage) message).getText().stripTrailing());
    }

    public static String group(Message message) {
        return read(() -> message.getStringProperty("JMSXGroupID"));
    }

    public static int deliveryCount(Message message) {
        return read(() -> message.getIntProperty("JMSXDeliveryCount"));
    }

    public static boolean redelivered(Message message) {
        return read(message::getJMSRedelivered);
    }

    public static boolean firstForConsumer(Message message) {
        return read(() -> message.getBooleanProperty("JMSXGroupFirstForConsumer"));
    }

    private static <T> T read(Field<T> field) {
        try {
            return field.get();
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }

    private interface Field<T> {
        T get() throws JMSException;
    }
}
