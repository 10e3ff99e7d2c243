package io.waybill.core.state;

import com.carrotsearch.hppc.IntObjectHashMap;
import io.waybill.core.message.Destination;
import io.waybill.core.record.BacklogDefinition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds backlogs by id, by destination and by subscription name. */
public final class Backlogs {

    private record SubscriptionName(
            @Nullable String clientId, @Nullable String name) {}

    private final Set<Backlog> all = new LinkedHashSet<>();
    private final IntObjectHashMap<Backlog> byId = new IntObjectHashMap<>();
    private final Map<Destination, List<Backlog>> byDestination = new HashMap<>();
    private final Map<SubscriptionName, Backlog> bySubscription = new HashMap<>();
    private int lastId;

    /** In order of creation. */
    public Collection<Backlog> all() {
        return Collections.unmodifiableSet(all);
    }

    public @Nullable Backlog find(int id) {
        return byId.get(id);
    }

    public Backlog get(int id) {
        Backlog backlog = byId.get(id);
        if (backlog == null) {
            throw new IllegalStateException("no backlog " + id);
        }
        return backlog;
    }

    /** A queue's one backlog, or a topic's subscriptions. The list does not follow later changes. */
    public List<Backlog> of(Destination destination) {
        return byDestination.getOrDefault(destination, List.of());
    }

    public @Nullable Backlog durableSubscription(String clientId, String name) {
        return bySubscription.get(new SubscriptionName(clientId, name));
    }

    /** Ids are never used twice, because old records name them. */
    public int lastId() {
        return lastId;
    }

    void reserveIdsUpTo(int id) {
        lastId = Math.max(lastId, id);
    }

    void add(Backlog backlog) {
        BacklogDefinition definition = backlog.definition();
        reserveIdsUpTo(backlog.id());
        all.add(backlog);
        byId.put(backlog.id(), backlog);
        List<Backlog> siblings = new ArrayList<>(of(definition.destination()));
        siblings.add(backlog);
        byDestination.put(definition.destination(), List.copyOf(siblings));
        if (definition.name() != null) {
            bySubscription.put(new SubscriptionName(definition.clientId(), definition.name()), backlog);
        }
    }

    void remove(Backlog backlog) {
        BacklogDefinition definition = backlog.definition();
        all.remove(backlog);
        byId.remove(backlog.id());
        List<Backlog> siblings = new ArrayList<>(of(definition.destination()));
        siblings.remove(backlog);
        if (siblings.isEmpty()) {
            byDestination.remove(definition.destination());
        } else {
            byDestination.put(definition.destination(), List.copyOf(siblings));
        }
        bySubscription.remove(new SubscriptionName(definition.clientId(), definition.name()));
    }
}
