package io.waybill.core.engine;

import io.waybill.core.port.Rights;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The open connections, and those among them that are being held back. */
final class Clients {

    /** A send up to this size may always wait for room. */
    private static final int SMALL_SEND_BYTES = 256 << 10;

    private final Engine engine;
    private final long maxHeldBackBytes;
    private final String brokerName;
    private final Map<String, Client> byConnectionId = new LinkedHashMap<>();
    private final Map<String, Client> byClientId = new HashMap<>();
    private final Set<Client> throttled = new LinkedHashSet<>();

    long sinceStart;

    Clients(Engine engine, String brokerName, long maxHeldBackBytes) {
        this.maxHeldBackBytes = maxHeldBackBytes;
        this.engine = engine;
        this.brokerName = brokerName;
    }

    Client connect(ClientInfo info, ClientLink link) throws Refusal {
        Client earlier = byConnectionId.get(info.connectionId());
        Client holder = byClientId.get(info.clientId());
        if (holder != null && holder != earlier) {
            boolean mayKnow = info.rights().isOperator() || Objects.equals(holder.info.user(), info.user());
            throw new Refusal(
                    Refusal.Kind.CLIENT_ID_IN_USE,
                    "Broker: " + brokerName + " - Client: " + info.clientId() + " already connected from "
                            + (mayKnow ? holder.info.address() : "another user's connection"));
        }
        if (earlier != null && !Objects.equals(earlier.info.user(), info.user()) && info.rights() != Rights.ALL) {
            throw new Refusal(
                    Refusal.Kind.DENIED, "The connection id " + info.connectionId() + " belongs to another user");
        }
        if (earlier != null) {
            earlier.evict(Reason.CONNECTION_LOST, "the same client connected again from " + info.address());
        }
        engine.lostConnections.reconnected(info);
        Change joined = new Change.ActorJoined(info.clientId(), info.address(), info.user());
        long actor =
                engine.journal.write(LogRecord.BROKER, Reason.REQUESTED, joined).sequence();
        Client client = new Client(engine, info, link, actor);
        byConnectionId.put(info.connectionId(), client);
        byClientId.put(info.clientId(), client);
        sinceStart++;
        engine.advisories.announce(new Advisory.Connected(info));
        return client;
    }

    void remove(Client client) {
        byConnectionId.remove(client.info.connectionId());
        byClientId.remove(client.info.clientId());
        engine.advisories.announce(new Advisory.Disconnected(client.info));
    }

    Collection<Client> all() {
        return byConnectionId.values();
    }

    Collection<Client> throttled() {
        return throttled;
    }

    /** A send that waits for room waits on the heap, where many large ones would end the broker. */
    boolean hasHeapToHoldBack(int size) {
        if (size <= SMALL_SEND_BYTES) {
            return true;
        }
        long held = throttled.stream().mapToLong(Client::heldBackBytes).sum();
        return held < size || size <= maxHeldBackBytes - held;
    }

    void throttle(Client client) {
        throttled.add(client);
    }

    /** Whoever is first gets the room that there is, so the first goes last next time. */
    void regulate() {
        if (throttled.isEmpty()) {
            return;
        }
        long before = engine.journal.lastSequence();
        List<Client> clients = List.copyOf(throttled);
        for (Client client : clients) {
            if (!client.regulate()) {
                throttled.remove(client);
            }
        }
        if (engine.journal.lastSequence() != before && throttled.remove(clients.get(0))) {
            throttled.add(clients.get(0));
        }
    }

    void evictRevoked() {
        byConnectionId.values().stream()
                .filter(client -> client.info.rights().isRevoked())
                .toList()
                .forEach(client ->
                        client.evict(Reason.OPERATOR, "the login of " + client.info.user() + " is no longer valid"));
    }

    void evictAll(Reason reason, String explanation) {
        List.copyOf(byConnectionId.values()).forEach(client -> client.evict(reason, explanation));
    }
}
