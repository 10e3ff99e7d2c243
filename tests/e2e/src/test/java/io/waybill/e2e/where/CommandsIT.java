package io.waybill.e2e.where;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.WhereResult;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.process.ChildProcess;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every client command, through {@code ./waybill}. */
@WaybillOnly("Waybill's own command line")
class CommandsIT extends WithWhereBroker {

    private static final String HOSTILE = "x\u001b[2J\u202ey";
    private static final String SHOWN = "x\\u001b[2J\\u202ey";

    @TempDir
    Path folder;

    @Test
    void sendReachesAStockClientAndWhereFindsIt() throws Exception {
        Files.writeString(folder.resolve("order"), "Grüße");

        String id = run(
                        "send",
                        queue,
                        "@order",
                        "--group",
                        "Volvo",
                        "--header",
                        "orderId=" + queue,
                        "--header",
                        "JMSPriority=7")
                .strip();

        WhereResult found = api().expect(id, "waiting", "no-consumer");
        List<String> answer = run("where", queue).lines().toList();
        assertThat(answer.get(0)).isEqualTo(found.field("explanation"));
        assertThat(answer).anyMatch(line -> line.contains(id + ": waiting (no-consumer)"));
        assertThat(answer).anyMatch(line -> line.endsWith("Z  sent"));
        assertThat(answer).last().asString().startsWith("Searched back to 20");
        Message message = consume(queue).expect("Grüße");
        assertThat(message.getJMSMessageID()).isEqualTo(id);
        assertThat(message.getJMSPriority()).isEqualTo(7);
        assertThat(message.getStringProperty("JMSXGroupID")).isEqualTo("Volvo");
    }

    @Test
    void findingNothingIsStatusOne() throws Exception {
        ChildProcess where = waybill("where", "never-" + queue, "--by", "orderId", "--json");
        ChildProcess receive = waybill("receive", queue, "--timeout", "1ms");

        assertThat(BrokerApi.JSON.readTree(where.exitsWith(1).out()).has("searchedSince"))
                .isTrue();
        assertThat(receive.exitsWith(1).out()).isEmpty();
        assertThat(receive.err()).isEqualTo("waybill: no message came from queue://" + queue + "\n");
    }

    @Test
    void bytesPassThroughSendAndReceiveUnchangedAndAreAcknowledged() throws Exception {
        byte[] body = {0, 27, -1, -2, '\r', '\n'};
        String awkward = queue + "/a b+c%";

        String id = broker().waybill("send", awkward, "-").input(body).output().strip();

        assertThat(waybill("receive", awkward).exitsWith(0).bytes()).isEqualTo(body);
        api().expect(id, "consumed", "acknowledged");
    }

    @Test
    void receiveStopsAtItsMaximumAndLeavesTheRest() throws Exception {
        sender(queue).send("a", "b", "c");

        assertThat(run("receive", queue, "--max", "2")).isEqualTo("a\nb\n");

        consume(queue).expect("c");
    }

    @Test
    void traceListsThePastAndFollowsThePresent() throws Exception {
        TextSender sender = sender(queue);
        String past = send(sender, "a");
        ChildProcess follower = waybill("trace", "--follow", "--destination", queue);
        assertThat(run("trace", "--destination", queue, "--since", "1h")).contains(past, "sent", "Searched back to");
        await("the follower to connect").until(() -> follower.err().contains("Following"));

        String present = send(sender, "b");

        await("the event").untilAsserted(() -> assertThat(follower.out()).contains("sent", present));
    }

    @Test
    void tablesShowWhatTheBrokerHoldsWithClientsTextEscaped() throws Exception {
        String id = sendInGroup(queue, HOSTILE, HOSTILE);
        JmsClient client = client().clientId(queue + HOSTILE).connect();
        client.consume(queue).awaitPrefetched(1);
        client.subscribeDurably(topic, "prices");

        assertThat(run("queues")).containsPattern(queue + " +1 +1 +1 ");
        assertThat(run("topics")).containsPattern(queue + " +1 +1 ");
        assertThat(run("consumers")).contains("queue://" + queue);
        assertThat(run("connections")).contains(queue + SHOWN);
        assertThat(run("groups", queue)).contains(SHOWN, "held-by-consumer", id);
        assertThat(run("browse", queue)).contains(id, "in-flight").endsWith(SHOWN + "\n");
        assertThat(run("status")).contains("BROKER", "BIGGEST HOLDERS");
    }

    @Test
    void aDestinationIsCreatedPausedResumedAndDeleted() throws Exception {
        run("create", queue);
        run("pause", queue, "--side", "send");
        assertThat(api().get("/queues/" + queue).path("sendPaused").asBoolean()).isTrue();

        run("resume", queue, "--side", "send");
        sender(queue).send("a");

        run("delete", queue);
        assertThat(api().get("/queues").findValuesAsText("name")).doesNotContain(queue);
    }

    @Test
    void onlyAnInactiveSubscriptionCanBeDeleted() throws Exception {
        TextReceiver subscriber = client().clientId(queue).connect().subscribeDurably(topic, "prices");
        assertThat(waybill("subscriptions", "delete", queue, "prices")
                        .exitsWith(1)
                        .err())
                .startsWith("waybill: ");
        subscriber.disconnect();
        assertThat(run("subscriptions")).containsPattern(queue + " +prices +inactive");

        run("subscriptions", "delete", queue, "prices");

        assertThat(api().get("/subscriptions").findValuesAsText("clientId")).doesNotContain(queue);
    }

    @Test
    void messagesAreDeadLetteredRedrivenMovedAndPurged() throws Exception {
        String other = queue + ".other";
        sender(queue).sendInGroup("A", "A1", "A2").sendInGroup("B", "B1").sendInGroup("C", "C1");

        run("group", "dead-letter", queue, "A");
        assertThat(run("dead-letters")).containsPattern(queue + " +operator +1 ");
        assertThat(run("redrive", "--origin", queue)).startsWith("Sent 1 message back");
        assertThat(run("purge", queue, "--group", "B", "--json")).isEqualTo("{\"purged\":1,\"left\":3}\n");
        assertThat(run("move", queue, other, "--max", "2"))
                .startsWith("Moved 2 messages")
                .endsWith("1 message.\n");

        assertThat(run("queues", queue))
                .contains("5  arrived", "1  held", "1  dead-lettered: operator", "1  gone: purged");
        consume(other).expect("A2", "C1");
        consume(queue).expect("A1");
    }

    @Test
    void aSkipThatNamesItsMessageIsSafeToRepeat() throws Exception {
        sender(queue).sendInGroup("A", "A1", "A2");
        String head =
                api().get("/queues/" + queue + "/groups").at("/groups/0/head").asText();

        assertThat(run("group", "skip", queue, "A")).contains(head);
        waybill("group", "skip", queue, "A", "--id", head).exitsWith(1);

        consume(queue).expect("A2");
    }

    @Test
    void receivingSeveralFromATopicMissesNoneBetweenThem() throws Exception {
        ChildProcess receiving = waybill("receive", topic, "--max", "3", "--timeout", "20s");
        await("its subscription")
                .until(() ->
                        api().get("/consumers").findValuesAsText("destination").contains(topic));

        sender(topic).send("one", "two", "three");

        assertThat(receiving.exitsWith(0).out()).isEqualTo("one\ntwo\nthree\n");
    }

    private String run(String... words) throws IOException {
        return broker().waybill(words).in(folder).output();
    }
}
