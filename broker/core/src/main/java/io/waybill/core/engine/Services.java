package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The names that the broker answers itself. A request to one is not stored. */
final class Services {

    private static final String COMMON_PREFIX = "ActiveMQ.";

    private final Engine engine;
    private final Map<String, Service> byPrefix = new LinkedHashMap<>();

    Services(Engine engine) {
        this.engine = engine;
    }

    void add(String prefix, Service service) {
        if (!prefix.startsWith(COMMON_PREFIX)) {
            throw new IllegalArgumentException("a service's name must start with " + COMMON_PREFIX);
        }
        byPrefix.put(prefix, service);
    }

    @Nullable
    Service at(Destination destination) {
        if (destination.name().startsWith(COMMON_PREFIX)) {
            for (Map.Entry<String, Service> each : byPrefix.entrySet()) {
                if (destination.name().startsWith(each.getKey())) {
                    return each.getValue();
                }
            }
        }
        return null;
    }

    /** Returns whether the message was a request. */
    boolean take(Message message, Client asker) throws Refusal {
        Service service = at(message.destination());
        if (service == null || !service.takes(message)) {
            return false;
        }
        Access.checkMayWrite(asker, message.destination());
        if (message.replyTo() != null) {
            new Itinerary(engine, message.sentTo(message.replyTo()), asker).fromItsDestination();
        }
        service.answer(message, asker.info, replies -> {
            for (Message reply : replies) {
                if (!engine.capacity.isDiskFullFor(reply.size())) {
                    engine.depot.publish(reply, Depot.Consignor.BROKER, null);
                }
            }
        });
        return true;
    }
}
