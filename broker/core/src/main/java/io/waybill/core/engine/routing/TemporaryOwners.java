package io.waybill.core.engine.routing;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** The temporary destinations that exist, each with the connection that it belongs to. */
public final class TemporaryOwners {

    private final Map<Destination, Sender> owners = new LinkedHashMap<>();

    public void add(Destination destination, Sender owner) {
        owners.put(destination, owner);
    }

    public void remove(Destination destination) {
        owners.remove(destination);
    }

    /** Oldest first. */
    public Map<Destination, Sender> all() {
        return Collections.unmodifiableMap(owners);
    }

    /** True of any destination that is not temporary. */
    public boolean exists(Destination destination) {
        return !destination.isTemporary() || owners.containsKey(destination);
    }

    public void checkExists(Destination destination) throws Refusal {
        if (!exists(destination)) {
            throw new Refusal(Refusal.Kind.INVALID_DESTINATION, "The destination " + destination + " does not exist.");
        }
    }

    public void checkOwned(Destination destination, Sender asker) throws Refusal {
        checkExists(destination);
        if (destination.isTemporary() && !asker.equals(owners.get(destination))) {
            throw new Refusal(Refusal.Kind.INVALID_DESTINATION, destination + " belongs to another connection");
        }
    }
}
