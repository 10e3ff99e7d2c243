package io.waybill.openwire.session;

import io.waybill.core.engine.Transaction;
import io.waybill.openwire.codec.Command.MessageAck;
import org.jspecify.annotations.Nullable;

/** What a ConsumerInfo opens. The same four commands mean something different to each kind. */
sealed interface Recipient permits Consumer, Browse, TemporaryAdvisories {

    /** Returns whether the acknowledgement matched what is held. If not, it did no more than it certainly meant. */
    boolean acknowledge(MessageAck ack, @Nullable Transaction transaction);

    /** Asks for one message. A timeout of 0 waits for ever, and one below 0 not at all. */
    void pull(long timeoutMs);

    void setPrefetch(int prefetch);

    /**
     * Closes it.
     *
     * @param lastDelivered the sequence of the last message handed to the application, which marks a position in the
     *     order of dispatch and is not a maximum
     * @param shared whether that is only the largest such value among several consumers
     */
    void close(long lastDelivered, boolean shared);
}
