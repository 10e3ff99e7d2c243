package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Reason;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Temporary queues and topics, each of which belongs to a connection and ends with it. */
final class Temporaries {

    static final int MAX_PER_CLIENT = 10_000;

    private final Engine engine;
    private final Dispatchers dispatchers;
    private final Map<Destination, Client> owners = new LinkedHashMap<>();
    private final Map<Client, Set<Destination>> owned = new HashMap<>();
    private final Map<Client, TemporaryListener> watchers = new LinkedHashMap<>();

    Temporaries(Engine engine) {
        this.engine = engine;
        this.dispatchers = engine.dispatchers;
    }

    void create(Destination destination, Client client) throws Refusal {
        Addresses.checkSingle(destination);
        if (!destination.isTemporary()) {
            throw new Refusal(Refusal.Kind.INVALID_DESTINATION, destination + " is not temporary");
        }
        if (owners.containsKey(destination)) {
            checkOwned(destination, client);
            return;
        }
        Access.checkMayCreate(client, destination);
        Set<Destination> own = owned.computeIfAbsent(client, unused -> new LinkedHashSet<>());
        if (own.size() >= MAX_PER_CLIENT) {
            throw new Refusal(
                    Refusal.Kind.NO_ROOM,
                    "A connection may have at most " + MAX_PER_CLIENT + " temporary destinations");
        }
        own.add(destination);
        owners.put(destination, client);
        // A prepared transaction can keep a queue until its owner is back.
        Dispatcher kept = dispatchers.existingQueue(destination);
        if (kept != null) {
            kept.retire(null, client.actor);
        }
        announce(destination, client, true);
    }

    /** Deleting one that is already gone does nothing. */
    void delete(Destination destination, Client client) throws Refusal {
        if (!owners.containsKey(destination)) {
            return;
        }
        checkOwned(destination, client);
        Dispatcher queue = dispatchers.existingQueue(destination);
        if (queue != null && queue.hasNamedConsumers()) {
            throw new Refusal(Refusal.Kind.NOT_ALLOWED, "A consumer is consuming from the temporary destination");
        }
        owned.getOrDefault(client, new LinkedHashSet<>()).remove(destination);
        remove(destination, client);
    }

    /** The client's subscribers and transactions have ended. */
    void forget(Client client) {
        watchers.remove(client);
        Set<Destination> own = owned.remove(client);
        if (own != null) {
            own.forEach(destination -> remove(destination, client));
        }
    }

    void watch(Client client, @Nullable TemporaryListener listener) {
        if (listener == null) {
            watchers.remove(client);
        } else {
            watchers.put(client, listener);
            owners.forEach((destination, owner) -> tell(client, listener, destination, owner, true));
        }
    }

    Collection<Destination> all() {
        return owners.keySet();
    }

    /** True of any destination that is not temporary. */
    boolean exists(Destination destination) {
        return !destination.isTemporary() || owners.containsKey(destination);
    }

    void checkExists(Destination destination) throws Refusal {
        if (!exists(destination)) {
            throw new Refusal(Refusal.Kind.INVALID_DESTINATION, "The destination " + destination + " does not exist.");
        }
    }

    void checkOwned(Destination destination, Client client) throws Refusal {
        checkExists(destination);
        if (destination.isTemporary() && owners.get(destination) != client) {
            throw new Refusal(Refusal.Kind.INVALID_DESTINATION, destination + " belongs to another connection");
        }
    }

    private void remove(Destination destination, Client owner) {
        owners.remove(destination);
        Dispatcher queue = dispatchers.existingQueue(destination);
        if (queue != null) {
            queue.retire(Reason.PURGED, owner.actor);
        }
        announce(destination, owner, false);
    }

    private void announce(Destination destination, Client owner, boolean exists) {
        watchers.forEach((client, listener) -> tell(client, listener, destination, owner, exists));
        engine.advisories.announce(
                exists ? new Advisory.DestinationAdded(destination) : new Advisory.DestinationRemoved(destination));
    }

    private static void tell(
            Client client, TemporaryListener listener, Destination destination, Client owner, boolean exists) {
        String ownerId = owner.info.connectionId();
        client.outbox.add(new Effect.Tell(0, 0, () -> listener.changed(destination, ownerId, exists)));
    }
}
