package io.waybill.trace.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class TimelineRedactorTest {
    private static final FoundMessage REROUTED = new FoundMessage(
            "ID:1",
            "queue://vault",
            null,
            "broker",
            null,
            null,
            "consumed",
            "acknowledged",
            "Was consumed from queue://vault.",
            List.of(
                    event("sent", "queue://inbox"),
                    event("delivered", "queue://inbox"),
                    event("mediated", "queue://vault"),
                    event("acknowledged", "queue://vault")));

    @Test
    void aTimelineEndsWhereAMediationTookItOutOfSight() {
        FoundMessage told =
                TimelineRedactor.of(REROUTED, "queue://inbox"::equals).orElseThrow();

        assertThat(told.events()).extracting(TraceEvent::event).containsExactly("sent", "delivered");
        assertThat(told.explanation()).startsWith("Was rerouted by a mediation from queue://inbox");
        assertThat(told.toString()).doesNotContain("vault", "consumed");
    }

    @Test
    void aMessageThatWasNeverInSightHasNone() {
        assertThat(TimelineRedactor.of(REROUTED, "queue://other"::equals)).isEmpty();
    }

    private static TraceEvent event(String name, String destination) {
        return new TraceEvent(
                Instant.EPOCH, "broker", name, "somebody", null, destination, "ID:1", null, null, null, null, null);
    }
}
