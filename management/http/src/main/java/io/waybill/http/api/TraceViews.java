package io.waybill.http.api;

import io.waybill.http.call.JsonFields;
import io.waybill.trace.api.FoundMessage;
import io.waybill.trace.api.SearchResult;
import io.waybill.trace.api.TraceEvent;

/** What the trace found, as JSON. */
final class TraceViews {

    private TraceViews() {}

    static JsonFields findings(SearchResult findings) {
        return new JsonFields()
                .put("searchedSince", findings.searchedSince())
                .list("gaps", findings.gaps(), TraceViews::gap)
                .put("more", findings.more())
                .list("messages", findings.messages(), TraceViews::message)
                .list(
                        "unasked",
                        findings.unasked(),
                        each -> new JsonFields().put("broker", each.broker()).put("why", each.why()));
    }

    static JsonFields event(TraceEvent event) {
        return new JsonFields()
                .put("time", event.time())
                .put("broker", event.broker())
                .put("event", event.event())
                .put("by", event.by())
                .put("host", event.host())
                .put("peer", event.peer())
                .put("destination", event.destination())
                .put("messageId", event.messageId())
                .put("attempt", event.attempt())
                .put("reason", event.reason())
                .put("detail", event.detail())
                .put("relatedId", event.relatedId());
    }

    private static JsonFields message(FoundMessage message) {
        return new JsonFields()
                .put("id", message.id())
                .put("destination", message.destination())
                .put("subscription", message.subscription())
                .put("broker", message.broker())
                .put("correlationId", message.correlationId())
                .put("group", message.group())
                .put("state", message.state())
                .put("reason", message.reason())
                .put("explanation", message.explanation())
                .list("events", message.events(), TraceViews::event);
    }

    private static JsonFields gap(SearchResult.Gap gap) {
        return new JsonFields().put("from", gap.from()).put("to", gap.to()).put("cause", gap.cause());
    }
}
