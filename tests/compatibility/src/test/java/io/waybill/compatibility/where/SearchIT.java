package io.waybill.compatibility.where;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.compatibility.fixture.Link;
import io.waybill.compatibility.fixture.Receiver;
import io.waybill.compatibility.fixture.Sender;
import io.waybill.compatibility.fixture.WaybillOnly;
import jakarta.jms.Message;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Finding a message without its id, and what the trace keeps. */
@WaybillOnly("Classic has no trace")
class SearchIT extends Inquiry {

    @ParameterizedTest
    @CsvSource({"correlationId, JMSCorrelationID", "group, JMSXGroupID", "orderId, orderId"})
    void aKeyFindsItsMessagesWithOrWithoutItsKind(String kind, String property) throws Exception {
        Sender sender = sender(queue).send("other");
        List<String> ids = new ArrayList<>();
        for (String text : List.of("a", "b")) {
            Message message = sender.text(text);
            message.setStringProperty(property, "key " + queue);
            ids.add(send(sender, message));
        }

        for (String parameter : List.of(kind, "key")) {
            assertThat(api().find(parameter, "key " + queue))
                    .map(found -> found.field("id"))
                    .containsExactlyInAnyOrderElementsOf(ids);
        }
    }

    @Test
    void findingNothingSaysHowFarBackItLooked() throws Exception {
        Instant asked = Instant.now();

        JsonNode findings = api().get("messages?orderId=never-" + queue);

        assertThat(findings.path("messages")).isEmpty();
        assertThat(Instant.parse(findings.path("searchedSince").asText())).isBefore(asked);
    }

    @Test
    void aSuppressedResendIsOnTheTimeline() throws Exception {
        Link link = link();
        Sender sender = client().via(link).failover().connect().sender(queue);
        link.swallowNextReply();

        String id = send(sender, "once");

        Found found = api().expect(id, "waiting", "no-consumer");
        assertThat(found.timeline()).containsExactly("sent", "resent");
        assertThat(api().get("queues/" + queue).path("depth").asInt()).isEqualTo(1);
    }

    @Test
    void historiesAndLedgersSurviveAKill() throws Exception {
        ownBroker().config(CONFIG).start();
        Sender persistent = sender(queue);
        Sender fleeting = persistent.client().sender(queue).persistent(false);
        List<String> consumed = List.of(send(persistent, "a"), send(fleeting, "b"));
        Receiver receiver = client().clientId("worker").consume(queue);
        receiver.expect("a", "b");
        receiver.disconnect();
        String purged = send(persistent, "c");
        api().post("queues/" + queue + "/purge");
        String lost = send(fleeting, "d");
        // Its confirmation also covers all that the log holds before it.
        String kept = send(persistent, "e");

        broker().killAndRestart();

        for (String id : consumed) {
            Found found = api().expect(id, "consumed", "acknowledged").says("worker");
            assertThat(found.timeline()).containsExactly("sent", "delivered", "acknowledged");
        }
        api().expect(purged, "gone", "purged");
        api().expect(lost, "gone", "lost-on-restart").says("restart");
        api().expect(kept, "waiting", "no-consumer");
        assertThat(api().get("queues/" + queue).path("ledger")).isEqualTo(Api.JSON.readTree("""
                {"arrived": 5, "held": 1, "consumed": 2, "deadLettered": {}, "gone": {"purged": 1, "lost-on-restart": 1}}
                """));
    }
}
