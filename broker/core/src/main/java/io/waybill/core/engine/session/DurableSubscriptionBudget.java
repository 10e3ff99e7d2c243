package io.waybill.core.engine.session;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.runtime.SharedHeap;
import io.waybill.core.port.Selector;
import io.waybill.core.record.BacklogDefinition;
import org.jspecify.annotations.Nullable;

/** The heap that the names and selectors of durable subscriptions take. They outlive their connections, and a restart. */
final class DurableSubscriptionBudget implements Dispatchers.Observer {

    private static final int PART_OF_HEAP = 16;

    /** The limit on the number of backlogs allows each this much. */
    private static final long ALLOWED_BYTES = 4 << 10;

    private final long fullBytes;
    private final SharedHeap heap;
    private long usedBytes;

    DurableSubscriptionBudget(long heapBytes, SharedHeap heap) {
        this.fullBytes = heapBytes / PART_OF_HEAP;
        this.heap = heap;
        heap.count(() -> usedBytes);
    }

    void checkRoomFor(BacklogDefinition subscription, @Nullable Selector selector) throws Refusal {
        long bytes = excessOf(subscription, selector);
        long limitBytes = heap.allow(fullBytes);
        if (bytes > 0 && bytes > limitBytes - usedBytes) {
            throw new Refusal(
                    Refusal.Kind.NO_ROOM,
                    "The broker's memory for durable subscriptions with long selectors or names is used up: this needs "
                            + bytes + " bytes, and they have " + usedBytes + " of " + limitBytes
                            + ". Delete some, or give the broker more heap");
        }
    }

    @Override
    public void added(Dispatcher backlog) {
        usedBytes += excessOf(backlog.backlog().definition(), backlog.filter());
    }

    @Override
    public void removing(Dispatcher backlog) {
        usedBytes -= excessOf(backlog.backlog().definition(), backlog.filter());
    }

    private static long excessOf(BacklogDefinition definition, @Nullable Selector selector) {
        if (definition.name() == null) {
            return 0;
        }
        long bytes = Session.heapBytes(definition.destination().name())
                + Session.heapBytes(definition.clientId())
                + Session.heapBytes(definition.name())
                + Session.heapBytes(definition.selector())
                + ConnectionBudget.ofSelector(selector);
        return Math.max(0, bytes - ALLOWED_BYTES);
    }
}
