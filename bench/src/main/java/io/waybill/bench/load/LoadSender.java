package io.waybill.bench.load;

import jakarta.jms.JMSException;

/** One producer's way of getting messages to the broker. Used by one thread at a time. */
interface LoadSender {
    /** Sends one message. The caller may overwrite {@code body} as soon as this returns. */
    void send(String group, byte[] body) throws JMSException, InterruptedException;

    /** Returns once the broker has confirmed all that was sent. A sender that waits for each message need not wait here. */
    default void flush() throws JMSException, InterruptedException {}
}
