package io.waybill.e2e.flows;

import static io.waybill.support.client.Messages.group;
import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

@WaybillOnly("Classic has no mediations")
class MediationIT extends WithFlows {
    private final String scrubbed = "scrubbed." + queue;

    @Test
    void messagesPassInOrderUnderTheirOwnIdsAndOnlyWhatIsChangedChanges() throws Exception {
        TextReceiver receiver = consume(scrubbed);
        TextSender sender = sender(scrubbed).sendInGroup("a", numbered("m", 20));
        Message secret = sender.grouped("a", "secret");
        secret.setIntProperty("pin", 1234);
        secret.setIntProperty("branch", 7);
        sender.send(secret);

        receiver.expect(numbered("m", 20));
        Message changed = receiver.expect("***");

        assertThat(changed.getJMSMessageID()).isEqualTo(secret.getJMSMessageID());
        assertThat(changed.propertyExists("pin")).isFalse();
        assertThat(changed.getObjectProperty("branch")).isEqualTo(7);
        assertThat(group(changed)).isEqualTo("a");
        assertThat(FlowBroker.events(site.where(secret.getJMSMessageID(), "acknowledged")))
                .containsSubsequence(
                        "sent", "delivered", "mediated changed by mediation scrub", "delivered", "acknowledged");
    }

    @Test
    void aDiscardedMessageIsGoneAndTheTraceNamesTheMediation() throws Exception {
        JsonNode found = site.where(send(sender(scrubbed), "a", "spam"), "mediation-discarded");

        assertThat(found.path("state").asText()).isEqualTo("gone");
        assertThat(found.path("destination").asText()).isEqualTo("queue://" + scrubbed);
        assertThat(found.path("explanation").asText()).contains("mediation scrub");
        assertThat(site.depth(scrubbed)).isZero();
    }

    @Test
    void aReroutedMessageIsFoundAtItsNewPlace() throws Exception {
        JsonNode found = site.where(send(sender(scrubbed), "a", "urgent"), "no-consumer");

        assertThat(found.path("destination").asText()).isEqualTo("queue://urgent");
        assertThat(FlowBroker.events(found)).contains("mediated rerouted by mediation scrub");
    }

    @Test
    void aMessageIsMultipliedInPlaceForEverySubscriber() throws Exception {
        List<TextReceiver> subscribers = List.of(consume("topic://" + scrubbed), consume("topic://" + scrubbed));
        TextSender sender = sender("topic://" + scrubbed);
        String parent = send(sender, "a", "one,spam");
        sender.sendInGroup("a", "three");

        List<String> children = new ArrayList<>();
        for (TextReceiver subscriber : subscribers) {
            children = List.of(
                    subscriber.expect("one").getJMSMessageID(),
                    subscriber.expect("spam").getJMSMessageID());
            subscriber.expect("three");
        }
        assertThat(site.where(parent, "mediation-discarded").findValuesAsText("relatedId"))
                .isEqualTo(children);
    }

    @Test
    void aRoutingPathLeadsThroughEachMediationOnIt() throws Exception {
        String id = send(sender("routed"), "a", "secret");

        consume("routed.archive").expect("***");

        JsonNode found = site.where(id, "acknowledged");
        assertThat(found.path("destination").asText()).isEqualTo("queue://routed.archive");
        assertThat(String.join("\n", FlowBroker.events(found)))
                .containsSubsequence("queue://routed", "changed by mediation scrub", "queue://scrubbed.audit");
    }

    @Test
    void messagesWaitWhileTheirMediationIsStoppedOrMissing() throws Exception {
        TextReceiver receiver = consume("gated");
        site.flow("stop", "gate");
        JsonNode found = site.where(send(sender("gated"), "a", "first"), "mediation-stopped");
        assertThat(found.path("state").asText()).isEqualTo("waiting");
        assertThat(found.path("explanation").asText()).contains("gate");
        site.flow("start", "gate");
        receiver.expect("first");

        site.where(send(sender("orphaned"), "a", "lonely"), "mediation-stopped");
        assertThat(site.state("nobody")).isEqualTo("failed");
        assertThat(site.post("/api/v1/flows/nobody/start", "").body()).contains("No flow has the id nobody");
    }

    @Test
    void aMessageThatCannotGoOnIsNotOvertakenInItsGroup() throws Exception {
        sender("blocked.in").sendInGroup("a", padded("first", 400), padded("second", 400), "small");
        site.awaitError("gate2", "blocked.out");

        consume("blocked.out").expect("first", "second", "small");
    }

    @Test
    void aMessageThatTwoMediationsRerouteToEachOtherIsDeadLetteredAndARedriveStartsAfresh() throws Exception {
        sender("pinged").send("ball");
        await("the loop to end").until(() -> site.depth("circled") == 1);
        assertThat(site.get("flows/ping").path("completed").asInt()).isEqualTo(100);

        site.post("/api/v1/queues/circled/redrive", "");

        assertThat(consume("circled").expect("ball").getStringProperty("dlqDeliveryFailureCause"))
                .contains("loop", "queue://pinged", "queue://ponged");
        assertThat(site.get("flows/ping").path("completed").asInt()).isEqualTo(200);
    }

    @Test
    void aJavaHandlerChangesCopiesReroutesDiscardsAndFails() throws Exception {
        sender("shouted").sendInGroup("a", "drop", "fail", "away", "hello");

        assertThat(consume("shouted").expect("HELLO").getBooleanProperty("loud"))
                .isTrue();
        consume("shouted.copies").expect("hello");
        consume("shouted.away").expect("away");
        assertThat(consume("shouted.failed").expect("fail").getStringProperty("dlqDeliveryFailureCause"))
                .contains("hoarse");
    }
}
