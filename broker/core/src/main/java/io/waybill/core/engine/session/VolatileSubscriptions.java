package io.waybill.core.engine.session;

import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the shared subscriptions that are not durable. Their names are soft state, as their consumers are. */
final class VolatileSubscriptions implements Dispatchers.Observer {
    private record Name(String owner, String name) {}

    private final Map<Name, Dispatcher> byName = new HashMap<>();
    private final Map<Dispatcher, Name> names = new HashMap<>();

    /** One whose last consumer has gone is over, even if a transaction still keeps its backlog. */
    @Nullable
    Dispatcher find(String owner, String name) {
        Dispatcher found = byName.get(new Name(owner, name));
        return found != null && found.hasSubscribers() ? found : null;
    }

    void add(String owner, String name, Dispatcher subscription) {
        byName.put(new Name(owner, name), subscription);
        names.put(subscription, new Name(owner, name));
    }

    @Override
    public void removing(Dispatcher backlog) {
        byName.remove(names.remove(backlog), backlog);
    }
}
