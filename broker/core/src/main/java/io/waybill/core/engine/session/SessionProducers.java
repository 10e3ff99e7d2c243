package io.waybill.core.engine.session;

import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.routing.Access;
import io.waybill.core.engine.routing.Addresses;
import io.waybill.core.engine.routing.DestinationCatalog;
import io.waybill.core.engine.routing.SendInterceptor;
import io.waybill.core.engine.routing.Sender;
import io.waybill.core.engine.runtime.Events;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The producers that one connection has announced. They matter only to advisories and to idle destinations. */
final class SessionProducers {

    private static final int MAX_PER_CLIENT = 50_000;

    private final Sender sender;
    private final ConnectionBudget.Account heap;
    private final DestinationCatalog catalog;
    private final SendInterceptor interceptors;
    private final Events events;
    private final Map<String, Destination> byId = new LinkedHashMap<>();

    SessionProducers(
            Sender sender,
            ConnectionBudget.Account heap,
            DestinationCatalog catalog,
            SendInterceptor interceptors,
            Events events) {
        this.sender = sender;
        this.heap = heap;
        this.catalog = catalog;
        this.interceptors = interceptors;
        this.events = events;
    }

    /** As in ActiveMQ Classic this is the first use of its destination. A bad name is refused at the first send. */
    boolean add(String id, Destination destination) throws Refusal {
        List<Destination> parts = destination.parts();
        if (byId.containsKey(id)
                || parts.isEmpty()
                || parts.stream().anyMatch(part -> !Addresses.isValid(part))
                || destination.name().length() > Addresses.MAX_COMPOSITE_CHARS) {
            return byId.containsKey(id);
        }
        List<Destination> created = new ArrayList<>();
        for (Destination part : parts) {
            Access.checkMayWrite(sender.client(), part);
            if (!interceptors.answers(part) && !part.hasWildcard() && catalog.isNew(part)) {
                Access.checkMayCreate(sender.client(), part);
                catalog.checkRoomToUse(part);
                created.add(part);
            }
        }
        created.forEach(part -> catalog.create(part, sender.actor()));
        long heapBytes = ConnectionBudget.ofProducer(id, destination);
        // An application that never closes its producers goes on working, without advisories.
        boolean kept =
                !SystemQueues.isInternal(destination) && byId.size() < MAX_PER_CLIENT && heap.hasSpare(heapBytes);
        if (kept) {
            heap.add(heapBytes);
            byId.put(id, destination);
            catalog.countProducer(destination, 1);
            events.publishAndDrain(new BrokerEvent.ProducerAdded(sender.client(), id, destination));
        }
        return kept;
    }

    void remove(String id) {
        Destination destination = byId.remove(id);
        if (destination != null) {
            heap.release(ConnectionBudget.ofProducer(id, destination));
            catalog.countProducer(destination, -1);
            events.publishAndDrain(new BrokerEvent.ProducerRemoved(sender.client(), id, destination));
        }
    }

    boolean includes(String id) {
        return byId.containsKey(id);
    }

    List<String> ids() {
        return List.copyOf(byId.keySet());
    }

    void forEach(BiConsumer<String, Destination> visitor) {
        byId.forEach(visitor);
    }
}
