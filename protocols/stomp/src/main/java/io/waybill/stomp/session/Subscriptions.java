package io.waybill.stomp.session;

import static io.waybill.stomp.codec.BadFrameException.brief;

import io.waybill.core.engine.Client;
import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Subscription;
import io.waybill.core.port.Selectors;
import io.waybill.stomp.codec.Outbound;
import io.waybill.stomp.codec.Request;
import io.waybill.transport.EngineEnd;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A connection's subscriptions. */
final class Subscriptions {

    private static final int MAX_SUBSCRIPTIONS = 50_000;

    private final String connectionId;
    private final Client client;
    private final EngineEnd<Outbound> wire;
    private final Unsettled unsettled;
    private final Set<Feed> all = new LinkedHashSet<>();
    private final Map<String, Feed> byId = new HashMap<>();
    private long opened;

    Subscriptions(String connectionId, Client client, EngineEnd<Outbound> wire, Unsettled unsettled) {
        this.connectionId = connectionId;
        this.client = client;
        this.wire = wire;
        this.unsettled = unsettled;
    }

    void add(Request.Subscribe request) throws Refusal {
        String id = request.id();
        if (id != null && byId.containsKey(id)) {
            throw Replies.refusal("This connection already has a subscription with the id " + brief(id));
        }
        if (all.size() >= MAX_SUBSCRIPTIONS) {
            throw Replies.refusal("A connection may have at most " + MAX_SUBSCRIPTIONS + " subscriptions");
        }

        Feed feed = open(request);
        all.add(feed);
        if (id != null) {
            byId.put(id, feed);
        }
    }

    private Feed open(Request.Subscribe request) throws Refusal {
        String text = request.selector();
        String selector = text == null || text.isBlank() ? null : Selectors.CONVERT_STRINGS + text;
        if (request.browser()) {
            return new Browsing(request, wire, unsettled, client, selector);
        }
        var subscription = new Subscription(
                connectionId + ":1:" + ++opened,
                request.destination(),
                request.durableName(),
                selector,
                request.prefetch(),
                request.priority(),
                request.exclusive(),
                request.noLocal(),
                request.retroactive());
        return new Consuming(request, wire, unsettled, client, subscription);
    }

    void remove(Request.Unsubscribe request) throws Refusal {
        Feed feed = find(request);
        if (feed == null) {
            throw Replies.refusal("No subscription matched.");
        }
        all.remove(feed);
        byId.remove(feed.request.id());
        close(feed);
    }

    private @Nullable Feed find(Request.Unsubscribe request) {
        if (request.id() != null) {
            return byId.get(request.id());
        }
        return all.stream()
                .filter(feed -> feed.request.destination().equals(request.destination()))
                .findFirst()
                .orElse(null);
    }

    void closeAll() {
        all.forEach(this::close);
        all.clear();
        byId.clear();
    }

    private void close(Feed feed) {
        unsettled.forget(feed);
        feed.close();
    }
}
