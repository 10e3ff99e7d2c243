package io.waybill.support.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** What a search says about one message in one place. */
public record WhereResult(JsonNode json) {

    public boolean is(String state, String reason) {
        return field("state").equals(state) && field("reason").equals(reason);
    }

    public String field(String name) {
        return json.path(name).asText();
    }

    public WhereResult says(String... parts) {
        assertThat(field("explanation")).contains(parts).hasLineCount(1).endsWith(".");
        return this;
    }

    public List<String> timeline() {
        return json.path("events").findValuesAsText("event");
    }

    public List<JsonNode> events(String kind) {
        return json.path("events")
                .valueStream()
                .filter(event -> event.path("event").asText().equals(kind))
                .toList();
    }

    /** Who caused the only event of this kind. */
    public String actorOf(String kind) {
        assertThat(events(kind)).as("%s in %s", kind, json).hasSize(1);
        return events(kind).get(0).path("by").asText();
    }
}
