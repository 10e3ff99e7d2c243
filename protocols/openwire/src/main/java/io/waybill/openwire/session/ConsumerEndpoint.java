package io.waybill.openwire.session;

import io.waybill.core.engine.api.Transaction;
import io.waybill.openwire.codec.Command.MessageAck;
import org.jspecify.annotations.Nullable;

/** What a ConsumerInfo opens. The same four commands mean something different to each kind. */
sealed interface ConsumerEndpoint permits OpenWireConsumer, OpenWireBrowser, TemporaryAdvisories {

    /** How an acknowledgement compares with what is held. If it does not match, it does no more than it certainly meant. */
    enum Match {
        EXACT,
        /** It names a message that is not held, as one that was sent on an earlier socket. */
        STALE,

        /** It fits several sets of messages. The client's next attempt will say more. */
        AMBIGUOUS,
        /** The client has other messages than the broker takes it to have, or has them in another order. */
        OUT_OF_STEP
    }

    Match acknowledge(MessageAck ack, @Nullable Transaction transaction);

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
