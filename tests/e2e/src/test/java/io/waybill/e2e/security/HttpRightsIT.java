package io.waybill.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.broker.SecuredBrokers;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HttpRightsIT extends WithUsers {

    @Test
    void everyRouteOfADestinationIsDeniedWithoutARight() throws Exception {
        root.send("vault.routes", "private");
        root.expect(204, "PUT", "topics/vault.routes");

        int denied = 0;
        for (Map.Entry<String, JsonNode> route :
                root.get("openapi.json").get("paths").properties()) {
            if (route.getKey().matches("/api/v1/(queues|topics)/.*")) {
                for (Map.Entry<String, JsonNode> operation : route.getValue().properties()) {
                    String path = route.getKey().replaceAll("\\{\\w+}", "vault.routes");
                    assertThat(sam.isDenied(operation.getKey().toUpperCase(Locale.ROOT), path))
                            .startsWith("User sam is not authorized to ");
                    denied++;
                }
            }
        }
        assertThat(denied).isGreaterThan(20);
        assertThat(root.get("queues/vault.routes").get("depth").asInt()).isOne();
    }

    @Test
    void aReaderMayLookAndReceiveButNotActOrSend() throws Exception {
        sam.send("sales.reader", "order");

        assertThat(ada.get("queues/sales.reader/messages")
                        .at("/messages/0/userId")
                        .asText())
                .isEqualTo("sam");
        for (String action : List.of("messages", "purge", "pause", "redrive", "groups/g/skip")) {
            ada.isDenied("POST", "queues/sales.reader/" + action);
        }
        String lease = ada.expect(200, "POST", "queues/sales.reader/receive")
                .get("lease")
                .asText();
        sam.expect(404, "POST", "leases/" + lease + "/ack");
        ada.expect(204, "POST", "leases/" + lease + "/ack");
    }

    @Test
    void noListingNamesWhatTheCallerMayNotRead() throws Exception {
        root.send("vault.listed", "private");
        sam.send("sales.listed", "shared");
        JmsClient spy = client().user("root", SecuredBrokers.ROOT_PASSWORD)
                .clientId("vault-keeper")
                .connect();
        spy.consume("vault.watched");
        spy.subscribeDurably("topic://vault.news", "all");

        for (String path : List.of(
                "overview", "queues", "topics?system=true", "subscriptions", "consumers", "connections", "/metrics")) {
            assertThat(root.call("GET", path).body()).as(path).contains("vault");
            assertThat(ada.call("GET", path).body()).as(path).doesNotContain("vault");
        }
        assertThat(ada.call("GET", "/metrics").body()).contains("sales.listed");
        assertThat(ada.get("queues").findValuesAsText("name")).contains("sales.listed");
        ada.expect(404, "DELETE", "subscriptions/vault-keeper/all");
    }

    @Test
    void whereFindsOnlyWhatTheCallerMayReadHoweverManyOthersMatch() throws Exception {
        ApiUser tagging = root.with("JMSCorrelationID", queue);
        String shared = tagging.send("sales.where", "shared");
        String hidden = tagging.send("vault.where", "private");
        tagging.send("vault.where", "private");

        JsonNode found = ada.get("messages?limit=1&correlationId=" + queue);
        assertThat(found.get("messages").findValuesAsText("id")).containsExactly(shared);
        assertThat(found.get("more").asBoolean()).isFalse();
        assertThat(ada.get("messages?id=" + hidden).get("messages")).isEmpty();
        assertThat(ada.get("messages?destination=vault.where").get("messages")).isEmpty();
        assertThat(root.get("messages?correlationId=" + queue).get("messages")).hasSize(3);
    }

    @Test
    void whereFollowsAMessageOnlyUntilItLeavesWhatTheCallerMayRead() throws Exception {
        String dead = sam.send("sales.dying", "order");
        String lease = sam.expect(200, "POST", "queues/sales.dying/receive")
                .get("lease")
                .asText();
        sam.expect(204, "POST", "leases/" + lease + "/reject");
        String reason = root.get("messages?id=" + dead).at("/messages/0/reason").asText();
        root.expect(200, "POST", "queues/ActiveMQ.DLQ/move?to=vault.morgue&id=" + dead);
        String moved = sam.send("sales.leaving", "order");
        root.expect(200, "POST", "queues/sales.leaving/move?to=vault.arrived");
        root.expect(200, "POST", "queues/vault.arrived/purge");

        JsonNode letter = sam.get("messages?id=" + dead).at("/messages/0");
        assertThat(letter.get("state").asText()).isEqualTo("dead-lettered");
        assertThat(letter.get("reason").asText()).isEqualTo(reason);
        assertThat(letter.findValuesAsText("event")).endsWith("dead-lettered");
        assertThat(letter.findValuesAsText("destination")).containsOnly("queue://sales.dying");
        assertThat(letter.toString()).doesNotContain("vault");
        JsonNode gone = sam.get("messages?destination=sales.leaving").at("/messages/0");
        assertThat(gone.get("id").asText()).isEqualTo(moved);
        assertThat(gone.get("reason").asText()).isEqualTo("forwarded");
        assertThat(gone.findValuesAsText("event")).containsExactly("sent", "moved");
    }

    @Test
    void theBrokersOwnQueuesAndTransactionsAreClosedToAnOrdinaryUser() throws Exception {
        for (String path : List.of(
                "transactions",
                "queues/Waybill.Scheduled/messages",
                "queues/Waybill.Mediation.Queue.vault.a/messages",
                "queues/Waybill.Mediation.Topic.vault.a/messages",
                "queues/Waybill.Remote.hub.vault.a/messages")) {
            sam.isDenied("GET", path);
        }
        sam.isDenied("POST", "transactions/1:aa:bb/commit");
        sam.isDenied("POST", "transactions/1:aa:bb/rollback");
        sam.expect(404, "GET", "queues/Waybill.Remote.hub.sales.a/messages");
    }

    @Test
    void aSendersOwnUserIdReachesNoReaderAsAProperty() throws Exception {
        TextSender sender = client().user("sam", "sam-secret").connect().sender("sales.signed");
        Message message = sender.text("signed");
        message.setStringProperty("JMSXUserID", "root");
        message.setStringProperty("jmsxuserid", "root");
        sender.send(message);

        assertThat(ada.get("queues/sales.signed/messages")
                        .at("/messages/0/properties")
                        .fieldNames())
                .toIterable()
                .containsExactly("jmsxuserid");
        assertThat(ada.call("GET", "/api/message/sales.signed?type=queue")
                        .headers()
                        .allValues("JMSXUserID"))
                .containsExactly("sam");
    }

    @Test
    void aScheduledMessageShowsToTheReadersOfItsDestination() throws Exception {
        TextSender sender = client().user("sam", "sam-secret").connect().sender("sales.later");
        Message message = sender.text("later");
        message.setLongProperty("AMQ_SCHEDULED_DELAY", 3_600_000);
        sender.send(message);

        assertThat(ada.get("messages?id=" + message.getJMSMessageID())
                        .at("/messages/0/reason")
                        .asText())
                .isEqualTo("scheduled");
    }

    @Test
    void theStreamOfEventsLeavesOutWhatTheCallerMayNotRead() throws Exception {
        try (Stream<String> lines = ada.call("GET", "events?destination=*.streamed", "", BodyHandlers.ofLines())
                .body()) {
            root.send("vault.streamed", "private");
            String shared = root.send("sales.streamed", "shared");

            assertThat(lines.filter(line -> line.startsWith("data:"))
                            .findFirst()
                            .orElseThrow())
                    .contains(shared);
        }
    }

    @Test
    void aDeniedSendIsTracedWithItsUserAndDestination() throws Exception {
        ada.with("JMSCorrelationID", queue).isDenied("POST", "queues/sales.denied/messages");

        assertDenied(root.get("messages?correlationId=" + queue), "ada", "queue://sales.denied");
    }

    @Test
    void aSendNeedsTheRightOnEveryDestinationThatItIsForwardedTo() throws Exception {
        root.send("sales.copied", "allowed");
        JmsClient client = client().user("sam", "sam-secret").connect();
        MessageProducer producer = client.session().createProducer(null);
        Message message = client.session().createMessage();
        message.setJMSCorrelationID(queue);

        assertThatThrownBy(() -> producer.send(client.destination("sales.copied"), message))
                .isInstanceOf(JMSSecurityException.class)
                .hasMessage("User sam is not authorized to write to: a destination that queue://sales.copied leads to");
        assertDenied(root.get("messages?correlationId=" + queue), "sam", "queue://vault.copies");
        assertThat(root.get("queues/sales.kept").get("depth").asInt()).isOne();
    }

    @Test
    void aMoveNeedsWriteOnItsTargetAndAdminToCreateIt() throws Exception {
        String id = sam.send("sales.moving", "order");

        assertThat(sam.isDenied("POST", "queues/sales.moving/move?to=vault.moved"))
                .contains("write to");
        assertThat(sam.isDenied("POST", "queues/sales.moving/move?to=drop-box.in"))
                .contains("administer");
        root.expect(204, "PUT", "queues/drop-box.in");
        sam.expect(200, "POST", "queues/sales.moving/move?to=drop-box.in");

        assertThat(root.get("messages?id=" + id).at("/messages/0/events").findValuesAsText("host"))
                .anyMatch(by -> by.startsWith("sam at http://127.0.0.1:"));
    }

    @Test
    void aRedriveNeedsWriteOnWhereTheMessagesCameFrom() throws Exception {
        sam.send("sales.failing", "order");
        String lease = sam.expect(200, "POST", "queues/sales.failing/receive")
                .get("lease")
                .asText();
        sam.expect(204, "POST", "leases/" + lease + "/reject");

        for (String query : List.of("", "?origin=sales.failing")) {
            assertThat(ada.isDenied("POST", "queues/review.failed/redrive" + query))
                    .contains("write to: queue://sales.failing");
        }
        assertThat(root.expect(200, "POST", "queues/review.failed/redrive")
                        .get("moved")
                        .asInt())
                .isOne();
    }

    @Test
    void anEntryForTemporaryDestinationsLimitsThem() throws Exception {
        client().user("sam", "sam-secret").connect().session().createTemporaryQueue();

        JmsClient denied = client().user("ada", "ada-secret").connect();
        assertThatThrownBy(() -> denied.session().createTemporaryQueue())
                .isInstanceOf(JMSSecurityException.class)
                .hasMessageStartingWith("User ada is not authorized to create: temp-queue://");
    }

    private static void assertDenied(JsonNode findings, String user, String destination) {
        assertThat(findings.get("messages")).singleElement().satisfies(found -> {
            assertThat(found.get("state").asText()).isEqualTo("gone");
            assertThat(found.get("reason").asText()).isEqualTo("denied");
            assertThat(found.get("explanation").asText()).contains(user, destination);
        });
    }
}
