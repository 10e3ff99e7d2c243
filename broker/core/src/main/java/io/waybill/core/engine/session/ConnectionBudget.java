package io.waybill.core.engine.session;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.runtime.SharedHeap;
import io.waybill.core.message.Destination;
import io.waybill.core.port.Selector;
import io.waybill.core.port.Selectors;
import org.jspecify.annotations.Nullable;

/**
 * The heap that all connections together may keep for their ids, consumers, producers, temporary destinations and open
 * transactions. Nothing can be taken back from a connection, so the less it has, the later it is refused.
 */
public final class ConnectionBudget {

    /** For each backlog that a consumer reads. */
    static final long BINDING_BYTES = 256;

    private static final int PART_OF_HEAP = 8;

    /** An account always gets this much, which the limit on connections allows for. */
    private static final long GUARANTEED_BYTES = 4 << 10;

    /** An account with more may not use the last quarter. */
    private static final long MODEST_BYTES = 256 << 10;

    private static final long CONSUMER_BYTES = 1024;

    private static final long BACKLOG_BYTES = 2048;
    private static final long PRODUCER_BYTES = 384;
    private static final long TRANSACTION_BYTES = 768;

    private final long fullBytes;
    private final SharedHeap heap;
    private long usedBytes;

    ConnectionBudget(long heapBytes, SharedHeap heap) {
        this.fullBytes = heapBytes / PART_OF_HEAP;
        this.heap = heap;
        heap.count(() -> usedBytes);
    }

    static long ofConnection(ClientInfo client) {
        return Session.heapBytes(client.connectionId())
                + Session.heapBytes(client.clientId())
                + Session.heapBytes(client.user());
    }

    /** A consumer of a topic has a backlog of its own, with a second copy of the selector. */
    static long ofConsumer(Subscription subscription, long backlogs, long selectorBytes) {
        Destination destination = subscription.destination();
        return ofReader(destination, backlogs, selectorBytes)
                + (destination.isTopic() ? BACKLOG_BYTES + selectorBytes : 0)
                + Session.heapBytes(subscription.consumerId())
                + Session.heapBytes(subscription.durableName())
                + Session.heapBytes(subscription.selector());
    }

    static long ofReader(Destination destination, long backlogs, long selectorBytes) {
        return CONSUMER_BYTES + BINDING_BYTES * backlogs + 2 * Session.heapBytes(destination.name()) + selectorBytes;
    }

    static long ofSelector(@Nullable Selector selector) {
        return selector == null ? 0 : selector.heapBytes();
    }

    /** Before it is compiled. */
    static long ofSelectorAtMost(@Nullable String text) {
        return text == null ? 0 : (long) Selectors.MAX_HEAP_BYTES_PER_CHAR * text.length();
    }

    static long ofProducer(String id, Destination destination) {
        return PRODUCER_BYTES + 2 * Session.heapBytes(id) + Session.heapBytes(destination.name());
    }

    static long ofTemporary(Destination destination) {
        return BACKLOG_BYTES + Session.heapBytes(destination.name());
    }

    static long ofTransaction(String name) {
        return TRANSACTION_BYTES + Session.heapBytes(name);
    }

    Account open() {
        return new Account();
    }

    /** One connection's part. */
    final class Account {

        private long bytes;
        private boolean closed;

        private Account() {}

        /** Whether there is room for something that the client can do without, which leaves half to the rest. */
        boolean hasSpare(long more) {
            return bytes + more <= GUARANTEED_BYTES / 4 || usedBytes + more <= heap.allow(fullBytes) / 2;
        }

        void checkRoomFor(long more) throws Refusal {
            long after = bytes + more;
            long limitBytes = heap.allow(fullBytes);
            if (after > GUARANTEED_BYTES
                    && usedBytes + more > (after <= MODEST_BYTES ? limitBytes : limitBytes / 4 * 3)) {
                throw new Refusal(
                        Refusal.Kind.NO_ROOM,
                        "The broker's memory for consumers, producers, temporary destinations and transactions is"
                                + " used up: this needs " + more + " bytes, this connection has " + bytes
                                + ", and all have " + usedBytes + " of " + limitBytes
                                + ". Close some, or give the broker more heap");
            }
        }

        void reserve(long more) throws Refusal {
            checkRoomFor(more);
            add(more);
        }

        void release(long less) {
            add(-less);
        }

        /** Without asking. Only what exceeds the guarantee counts, so idle connections do not use the budget up. */
        void add(long more) {
            if (!closed) {
                usedBytes += Math.max(bytes + more, GUARANTEED_BYTES) - Math.max(bytes, GUARANTEED_BYTES);
                bytes += more;
            }
        }

        void close() {
            release(bytes);
            closed = true;
        }
    }
}
