package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The producers that one connection has announced. They matter only to advisories and to idle destinations. */
final class Producers {

    static final int MAX_PER_CLIENT = 65_536;

    private final Client client;
    private final Map<String, Destination> byId = new LinkedHashMap<>();

    Producers(Client client) {
        this.client = client;
    }

    /** As in ActiveMQ Classic this is the first use of its destination. A bad name is refused at the first send. */
    void add(String id, Destination destination) throws Refusal {
        Engine engine = client.engine;
        List<Destination> parts = destination.parts();
        if (byId.containsKey(id)
                || parts.isEmpty()
                || parts.stream().anyMatch(part -> !Addresses.isValid(part))
                || destination.name().length() > Addresses.MAX_COMPOSITE_CHARS) {
            return;
        }
        if (byId.size() >= MAX_PER_CLIENT) {
            throw new Refusal(Refusal.Kind.NO_ROOM, "A connection may have at most " + MAX_PER_CLIENT + " producers");
        }
        List<Destination> created = new ArrayList<>();
        for (Destination part : parts) {
            Access.checkMayWrite(client, part);
            if (engine.services.at(part) == null && !part.hasWildcard() && engine.catalog.isNew(part)) {
                Access.checkMayCreate(client, part);
                engine.catalog.checkRoomToUse(part);
                created.add(part);
            }
        }
        created.forEach(part -> engine.catalog.create(part, client.actor));
        if (Advisories.covers(destination)) {
            byId.put(id, destination);
            engine.catalog.countProducer(destination, 1);
            engine.advisories.announce(new Advisory.ProducerAdded(client.info, id, destination));
        }
    }

    void remove(String id) {
        Destination destination = byId.remove(id);
        if (destination != null) {
            client.engine.catalog.countProducer(destination, -1);
            client.engine.advisories.announce(new Advisory.ProducerRemoved(client.info, id, destination));
        }
    }

    void removeAll() {
        List.copyOf(byId.keySet()).forEach(this::remove);
    }

    void forEach(BiConsumer<String, Destination> visitor) {
        byId.forEach(visitor);
    }
}
