package io.waybill.e2e.where;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.WhereResult;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.Message;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Finding a message without its id, and what the trace keeps. */
@WaybillOnly("Classic has no trace")
class WhereSearchIT extends WithWhereBroker {

    @ParameterizedTest
    @CsvSource({"correlationId, JMSCorrelationID", "group, JMSXGroupID", "orderId, orderId"})
    void aKeyFindsItsMessagesWithOrWithoutItsKind(String kind, String property) throws Exception {
        TextSender sender = sender(queue).send("other");
        List<String> ids = new ArrayList<>();
        for (String text : List.of("a", "b")) {
            Message message = sender.text(text);
            message.setStringProperty(property, "key " + queue);
            ids.add(send(sender, message));
        }

        for (String parameter : List.of(kind, "key")) {
            assertThat(api().search(parameter, "key " + queue))
                    .map(found -> found.field("id"))
                    .containsExactlyInAnyOrderElementsOf(ids);
        }
    }

    @Test
    void findingNothingSaysHowFarBackItLooked() throws Exception {
        Instant asked = Instant.now();

        JsonNode findings = api().get("/messages?orderId=never-" + queue);

        assertThat(findings.path("messages")).isEmpty();
        assertThat(Instant.parse(findings.path("searchedSince").asText())).isBefore(asked);
    }

    @Test
    void aSuppressedResendIsOnTheTimeline() throws Exception {
        LinkProxy link = link();
        TextSender sender = client().via(link).failover().connect().sender(queue);
        link.swallowNextReply();

        String id = send(sender, "once");

        WhereResult found = api().expect(id, "waiting", "no-consumer");
        assertThat(found.timeline()).containsExactly("sent", "resent");
        assertThat(api().get("/queues/" + queue).path("depth").asInt()).isEqualTo(1);
    }

    @Test
    void historiesAndLedgersSurviveAKill() throws Exception {
        ownBroker().config(CONFIG).start();
        TextSender persistent = sender(queue);
        TextSender fleeting = persistent.client().sender(queue).persistent(false);
        List<String> consumed = List.of(send(persistent, "a"), send(fleeting, "b"));
        TextReceiver receiver = client().clientId("worker").consume(queue);
        receiver.expect("a", "b");
        receiver.disconnect();
        String purged = send(persistent, "c");
        api().act("/queues/" + queue + "/purge");
        String lost = send(fleeting, "d");
        // Its confirmation also covers all that the log holds before it.
        String kept = send(persistent, "e");

        broker().killAndRestart();

        for (String id : consumed) {
            WhereResult found = api().expect(id, "consumed", "acknowledged").says("worker");
            assertThat(found.timeline()).containsExactly("sent", "delivered", "acknowledged");
        }
        api().expect(purged, "gone", "purged");
        api().expect(lost, "gone", "lost-on-restart").says("restart");
        api().expect(kept, "waiting", "no-consumer");
        assertThat(api().get("/queues/" + queue).path("ledger")).isEqualTo(BrokerApi.JSON.readTree("""
                {"arrived": 5, "held": 1, "consumed": 2, "deadLettered": {}, "gone": {"purged": 1, "lost-on-restart": 1}}
                """));
    }
}
