package io.waybill.core.engine.session;

import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.SessionListener;
import io.waybill.core.engine.api.Sharing;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.routing.Access;
import io.waybill.core.engine.routing.Sender;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.port.Rights;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The open sessions. It lets them in, and disconnects those that the broker has to be rid of. */
public final class SessionRegistry implements EngineSession.Observer {

    private final EngineRuntime runtime;
    private final RequestHandlers handlers;
    private final Dispatchers dispatchers;
    private final LostConnections lostConnections;
    private final String brokerName;
    private final Map<String, EngineSession> byConnectionId = new LinkedHashMap<>();
    /** The holders of each client id, by their connection ids. */
    private final Map<String, Map<String, ClientInfo>> byClientId = new HashMap<>();

    /** The requests of sessions that are still giving back what they had, by connection id and by client id. */
    private final Map<String, RequestQueue> ending = new HashMap<>();

    private long sinceStart;

    public SessionRegistry(
            EngineRuntime runtime,
            RequestHandlers handlers,
            Dispatchers dispatchers,
            LostConnections lostConnections,
            String brokerName) {
        this.runtime = runtime;
        this.handlers = handlers;
        this.dispatchers = dispatchers;
        this.lostConnections = lostConnections;
        this.brokerName = brokerName;
    }

    public Session connect(ClientInfo client, SessionListener listener) throws Refusal {
        EngineSession earlier = byConnectionId.get(client.connectionId());
        checkMayConnect(client, earlier);
        ConnectionBudget.Account heap = handlers.budget().open();
        heap.reserve(ConnectionBudget.ofConnection(client));
        if (earlier != null) {
            earlier.evict(Reason.CONNECTION_LOST, "the same client connected again from " + client.address());
        }
        for (ClientInfo rival : rivalsOf(client)) {
            evict(rival, Reason.CONNECTION_LOST, "its client id was taken over from " + client.address());
        }
        Change joined = new Change.ActorJoined(client.clientId(), client.address(), client.user());
        long actor = runtime.journal()
                .write(LogRecord.BROKER, Reason.REQUESTED, joined)
                .sequence();
        var session = new EngineSession(new Sender(client, actor), listener, runtime, handlers, heap, this);
        byConnectionId.put(client.connectionId(), session);
        byClientId
                .computeIfAbsent(client.clientId(), unused -> new LinkedHashMap<>(2))
                .put(client.connectionId(), client);
        sinceStart++;
        RequestQueue requests = session.context().requests;
        // It must find its subscriptions and temporary destinations free.
        idsOf(client).map(ending::get).filter(Objects::nonNull).distinct().forEach(requests::follow);
        requests.then(() -> {
            lostConnections.reconnected(client);
            runtime.events().publishAndDrain(new BrokerEvent.Connected(client));
        });
        return session;
    }

    private void checkMayConnect(ClientInfo client, @Nullable EngineSession earlier) throws Refusal {
        if (client.clientId().equals(Sharing.GLOBAL_OWNER)) {
            throw new Refusal(
                    Refusal.Kind.CLIENT_ID_IN_USE,
                    "The client id " + Sharing.GLOBAL_OWNER + " is reserved for shared subscriptions that have none");
        }
        ClientInfo other = rivalsOf(client).stream()
                .filter(rival -> !client.takesOver() || !Access.mayActFor(client, rival.user()))
                .findFirst()
                .orElse(null);
        if (other != null) {
            throw new Refusal(
                    Refusal.Kind.CLIENT_ID_IN_USE,
                    "Broker: " + brokerName + " - Client: " + client.clientId() + " already connected from "
                            + (Access.mayActFor(client, other.user()) ? other.address() : "another user's connection"));
        }
        if (earlier != null
                && !Objects.equals(earlier.context().client().user(), client.user())
                && client.rights() != Rights.ALL) {
            throw new Refusal(
                    Refusal.Kind.DENIED, "The connection id " + client.connectionId() + " belongs to another user");
        }
    }

    /** The other connections that cannot have its client id while it does. Holders either all share it, or are alone. */
    private List<ClientInfo> rivalsOf(ClientInfo client) {
        Collection<ClientInfo> holders =
                byClientId.getOrDefault(client.clientId(), Map.of()).values();
        return holders.isEmpty()
                        || (client.sharesClientId() && holders.iterator().next().sharesClientId())
                ? List.of()
                : holders.stream()
                        .filter(holder -> !holder.connectionId().equals(client.connectionId()))
                        .toList();
    }

    private static Stream<String> idsOf(ClientInfo client) {
        return Stream.of(client.connectionId(), client.clientId());
    }

    @Override
    public void ending(EngineSession session) {
        ClientInfo client = session.context().client();
        idsOf(client).forEach(id -> ending.put(id, session.context().requests));
        byConnectionId.remove(client.connectionId());
        byClientId.computeIfPresent(
                client.clientId(),
                (id, holders) -> holders.remove(client.connectionId(), client) && holders.isEmpty() ? null : holders);
    }

    @Override
    public void ended(EngineSession session) {
        ClientInfo client = session.context().client();
        idsOf(client).forEach(id -> ending.remove(id, session.context().requests));
        runtime.events().publishAndDrain(new BrokerEvent.Disconnected(client));
    }

    public Collection<EngineSession> all() {
        return byConnectionId.values();
    }

    /** Whether every session has ended altogether. */
    public boolean isEmpty() {
        return byConnectionId.isEmpty() && ending.isEmpty();
    }

    /** For long work on what sessions hold, when no session has asked for it. */
    public RequestQueue newRequestQueue() {
        return new RequestQueue(runtime.work());
    }

    public long sinceStart() {
        return sinceStart;
    }

    /** Nothing can recall a prefetched message, so this is the only way to take one from its consumer. */
    public void evict(EngineSubscriber consumer, Reason reason, String explanation) {
        if (consumer.session.isOpen()) {
            Objects.requireNonNull(byConnectionId.get(consumer.session.client().connectionId()))
                    .evict(reason, explanation);
        }
    }

    /** Null if no such client is connected. */
    public @Nullable ClientInfo find(String connectionId) {
        EngineSession session = byConnectionId.get(connectionId);
        return session == null ? null : session.context().client();
    }

    public void evict(ClientInfo client, Reason reason, String explanation) {
        Objects.requireNonNull(byConnectionId.get(client.connectionId())).evict(reason, explanation);
    }

    public void evictAll(Reason reason, String explanation) {
        List.copyOf(all()).forEach(session -> session.evict(reason, explanation));
    }

    /** Those whose login has been taken away. */
    public void evictRevoked() {
        for (EngineSession session : all().stream()
                .filter(each -> each.context().client().rights().isRevoked())
                .toList()) {
            session.evict(
                    Reason.OPERATOR,
                    "the login of " + session.context().client().user() + " is no longer valid");
        }
    }

    /** Those with a consumer that has passed its queue's ack-timeout. */
    public void evictHung() {
        List<EngineSubscriber> hung = dispatchers.withAckTimeout().stream()
                .flatMap(queue -> queue.consumers().all().stream())
                .map(consumer -> QueueBinding.of(consumer).subscriber)
                .filter(EngineSubscriber::missedAckDeadline)
                .toList();
        for (EngineSubscriber consumer : hung) {
            if (consumer.session.isOpen()) {
                ClientInfo client = consumer.session.client();
                String explanation = "a consumer of " + consumer.subscription.destination()
                        + " did not acknowledge within the ack-timeout of " + consumer.ackTimeoutMs() + " ms";
                runtime.warnings()
                        .warn("Disconnecting " + client.clientId() + " at " + client.address() + ": " + explanation);
                evict(consumer, Reason.ACK_TIMEOUT, explanation);
            }
        }
    }

    /** Others wait for the memory of what these have yet to read. */
    public void hurryReaders() {
        all().forEach(session -> session.context().outbox().hurry());
    }
}
