package io.waybill.compatibility.load;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.compatibility.history.History;
import io.waybill.compatibility.history.SentMessage;
import io.waybill.compatibility.history.Source;
import io.waybill.compatibility.history.Violation.Kind;
import io.waybill.compatibility.where.Api;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** What the brokers still hold of one load, asked over HTTP so that no message is touched. */
record BrokerContents(List<Target> targets, Destinations destinations, Map<String, Source> sources, History history) {
    private static final String DEAD_LETTERS = "ActiveMQ.DLQ";

    boolean allKnowOfTheSubscriptions() throws Exception {
        for (Target target : targets) {
            if (subscriptions(target.api()).isEmpty()) {
                return false;
            }
        }
        return true;
    }

    void noteDeadLetters() throws Exception {
        for (Target target : targets) {
            Api api = target.api();
            if (api.get("queues").findValuesAsText("name").contains(DEAD_LETTERS)) {
                browse(api, DEAD_LETTERS, (message, listed) -> {
                    if (isOurs(message.destination())) {
                        history.deadLettered(message, listed.path("deadLetter").toString());
                    }
                });
            }
        }
    }

    /** Falls to zero as the brokers empty. */
    long held() throws Exception {
        long held = 0;
        for (Target target : targets) {
            for (JsonNode holder : holders(target.api())) {
                held += 1 + holder.path("depth").asLong();
            }
        }
        return held;
    }

    void noteWhatIsLeft() throws Exception {
        for (Target target : targets) {
            Api api = target.api();
            for (JsonNode holder : holders(api)) {
                Source source = sources.get(holder.path("name").asText());
                if (source == null || holder.path("depth").asLong() == 0) {
                    history.report(Kind.STALL, "A bridge has not finished with " + holder);
                } else if (holder.has("clientId")) {
                    history.notEmptied(source, holder.toString());
                } else {
                    browse(
                            api,
                            source.name(),
                            (message, listed) -> history.leftOnBroker(
                                    source, message, listed.path("explanation").asText()));
                }
            }
        }
    }

    /** What a queue has lent over a bridge is not in its depth, but still takes its disk space. */
    private List<JsonNode> holders(Api api) throws Exception {
        List<JsonNode> holders = new ArrayList<>();
        for (JsonNode queue : api.get("queues")) {
            if (isOurs(queue.path("name").asText())
                    && queue.path("depth").asLong() + queue.path("diskBytes").asLong() > 0) {
                holders.add(queue);
            }
        }
        for (JsonNode subscription : subscriptions(api)) {
            // A dups-ok subscriber acknowledges only after half of its prefetch.
            long unacknowledged = subscription.path("name").asText().endsWith(Mode.DUPS_OK.name())
                    ? subscription.path("inFlight").asLong()
                    : 0;
            if (subscription.path("depth").asLong() > unacknowledged) {
                holders.add(subscription);
            }
        }
        return holders;
    }

    private List<JsonNode> subscriptions(Api api) throws Exception {
        return api.get("subscriptions")
                .valueStream()
                .filter(each -> isOurs(each.path("destination").asText()))
                .toList();
    }

    private boolean isOurs(String destination) {
        return destination.replace(Destinations.TOPIC, "").startsWith(destinations.prefix() + ".");
    }

    private static void browse(Api api, String queue, BiConsumer<SentMessage, JsonNode> each) throws Exception {
        for (String from = "0"; !from.isEmpty(); ) {
            JsonNode page = api.get("queues/" + queue + "/messages?previewBytes=200&from=" + from);
            for (JsonNode listed : page.path("messages")) {
                each.accept(SentMessage.namedIn(listed.at("/body/text").asText()), listed);
            }
            from = page.path("next").asText();
        }
    }
}
