package io.waybill.trace;

import static io.waybill.trace.TraceFixture.ORDERS;
import static io.waybill.trace.TraceFixture.POLICY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.TracePolicy;
import io.waybill.trace.api.DestinationFilter;
import io.waybill.trace.api.EventFeed;
import io.waybill.trace.api.TraceEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FollowTest {

    @TempDir
    Path data;

    @Test
    void aFollowerGetsItsDestinationsEventsWithTheIdsOfEarlierMessages() throws IOException {
        try (TraceFixture fixture = new TraceFixture(data)) {
            long shop = fixture.connect("shop");
            long earlier = fixture.send(shop, 1);
            fixture.find(1);
            EventFeed feed = fixture.trace.follow(DestinationFilter.parse("orders"));
            Destination other = Destination.queue("other");
            fixture.store(shop, TraceFixture.message(other, 2, true), 0, fixture.queue(other));
            fixture.consume(fixture.consumer("worker"), fixture.queue(ORDERS), earlier);
            fixture.commit();

            List<TraceEvent> events = new ArrayList<>();
            await().atMost(Duration.ofMinutes(1)).until(() -> events.addAll(feed.poll()) && events.size() >= 2);

            assertThat(events)
                    .extracting(TraceEvent::event, TraceEvent::messageId)
                    .containsExactly(tuple("delivered", "ID:p:1"), tuple("acknowledged", "ID:p:1"));
        }
    }

    @Test
    void aFollowerThatDoesNotReadIsToldHowManyEventsItMissed() throws IOException {
        EventFeed feed;
        try (TraceFixture fixture = new TraceFixture(data)) {
            fixture.find(0);
            feed = fixture.trace.follow(DestinationFilter.ALL);
            fixture.pass(fixture.connect("shop"), fixture.consumer("worker"), 0, 2_000);
            fixture.find(0);
        }

        List<TraceEvent> events = feed.poll();

        TraceEvent last = events.get(events.size() - 1);
        assertThat(last.event()).isEqualTo("gap");
        assertThat(last.detail()).startsWith((6_000 - (events.size() - 1)) + " events");
    }

    @Test
    void theLogHasOneLineOfJsonForEachEventWhateverTextClientsChoose() throws IOException {
        Path log = data.resolve("events.jsonl");
        TracePolicy logged = new TracePolicy(true, POLICY.maxAgeMs(), POLICY.maxBytes(), List.of(), log.toString());
        try (TraceFixture fixture = new TraceFixture(data, logged, 1 << 20)) {
            fixture.send(fixture.connect("\"é\n\\"), 1);
            fixture.find(1);
        }

        assertThat(Files.readAllLines(log)).hasSize(2).last().isEqualTo("""
                {"time":"2023-11-14T22:13:20Z","broker":"b1","event":"sent","by":"\\"\\u00e9\\n\\\\",\
                "host":"\\"\\u00e9\\n\\\\.example:5","destination":"queue://orders","messageId":"ID:p:1"}""");
    }
}
