package io.waybill.e2e.store;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.StoreDamage;
import io.waybill.support.broker.WhereResult;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.process.ChildProcess;
import io.waybill.support.process.FileTrees;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One bit of a message flips, with much log after it. Only that message is affected. */
@WaybillOnly("About Waybill's own files")
class DamagedMessageIT extends EndToEnd {

    /** Enough for several segments, and for a checkpoint. */
    private static final int BALLAST_MEGABYTES = 56;

    private static final String TOPIC = "topic://news";
    private static final List<String> QUEUES = List.of("plain", "browsed", "selected", "pulled", "healed");

    /** The id of the message that is to be damaged, by where it was sent. */
    private final Map<String, String> victims = new HashMap<>();

    private final Map<String, StoreDamage> damage = new HashMap<>();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyKindOfReaderCopes(boolean whileRunning) throws Exception {
        ownBroker().start();
        subscriber().disconnect();
        sendAround(TOPIC);
        for (String name : QUEUES) {
            sendAround(name);
        }
        deadLetterOne();
        sendVictim("ungrouped", sender("ungrouped").send("before"), null).send("after");
        sender("neighbour").send(numbered("n", 10));
        TextSender later = sender("scheduled");
        schedule(later, victimOf("scheduled"), 3_600_000);
        stopAfterMuchLog();
        if (whileRunning) {
            broker().start();
            flipAll();
        } else {
            flipAll();
            broker().start();
        }

        aConsumerGetsAllButTheRestOfItsGroupUntilItIsSkipped();
        aBrowserAndASelectorAndAPullPassOverIt();
        aMessageWithoutAGroupHoldsUpNothing();
        aDurableSubscriptionGoesOnOnceItIsSkipped();
        aDeadLetterAndAScheduledMessageHoldUpNoOthers();
        aMessageThatIsReadableAgainGoesOutInItsPlace();
        consume("neighbour").expect(numbered("n", 10));
        consume("ballast").expect(numbered("ballast", BALLAST_MEGABYTES));
        assertThat(broker().log()).doesNotContain("\tat ", "disk is full");
    }

    @Test
    void theScrubFindsItWithNoConsumerAndItIsFoundWithoutTheTraceAndAfterARestart() throws Exception {
        ownBroker().start();
        sendAround("plain");
        stopAfterMuchLog();
        flipAll();
        broker().start();

        await("the scrub").until(() -> api().metric("waybill_queue_quarantined{queue=\"plain\"}") == 1);
        assertThat(api().metric("waybill_damaged_segments")).isOne();
        await("its count").until(() -> api().metric("waybill_scrubbed_bytes_total") > 0);
        assertThat(api().metric("waybill_repaired_records_total")).isZero();
        assertThat(api().metric("waybill_longest_turn_seconds")).isPositive();
        String id = damagedIdOn("queue://plain");
        assertThat(api().metric("waybill_stalls{kind=\"damaged\"}")).isOne();
        assertThat(broker().log().lines().filter(line -> line.contains(id))).hasSize(1);

        broker().kill();
        FileTrees.delete(broker().data().resolve("trace"));
        broker().start();

        assertThat(damagedIdOn("queue://plain")).isEqualTo(id);
        assertThat(api().expect(id, "waiting", "damaged").field("destination")).isEqualTo("queue://plain");
        assertThat(api().search("group", "a")).map(found -> found.field("id")).contains(id);
        assertThat(broker().log().lines().filter(line -> line.contains("WARN") && line.contains("The trace")))
                .hasSize(1);
        assertThat(run("queues", "plain")).containsPattern("DAMAGED.*\\nplain +6 +0 +0 +0 +0 +1 ");
        assertThat(run("skip", id)).contains("Skipped " + id);
        consume("plain").expect("a1", "b1", "a3", "b2", "a4");
        await("the stall to end").until(() -> api().metric("waybill_stalls{kind=\"damaged\"}") == 0);
    }

    private void aConsumerGetsAllButTheRestOfItsGroupUntilItIsSkipped() throws Exception {
        TextReceiver receiver = expectAllButTheRestOfItsGroup(consume("plain"));
        String id = damagedIdOn("queue://plain");
        WhereResult found =
                api().expect(victims.get("plain"), "waiting", "damaged").says(id);
        assertThat(found.timeline()).contains("quarantined");
        assertThat(api().expect(id, "waiting", "damaged").field("id")).isEqualTo(victims.get("plain"));
        assertThat(api().get("/queues/plain").path("quarantined").asInt()).isOne();
        JsonNode group = api().get("/queues/plain/groups").at("/groups/0");
        assertThat(group.path("reason").asText()).isEqualTo("damaged");
        assertThat(group.path("head").asText()).isEqualTo(id);

        api().act("/queues/plain/groups/a/skip?id=" + id);

        receiver.expect("a3", "a4");
        api().expect(id, "gone", "purged");
        api().post("/damaged/" + id + "/skip").expectProblem(404, id);
    }

    private void aBrowserAndASelectorAndAPullPassOverIt() throws Exception {
        JmsClient client = client().connect();
        List<String> browsed = new ArrayList<>();
        for (Object each : Collections.list((Enumeration<?>) client.session()
                .createBrowser((Queue) client.destination("browsed"))
                .getEnumeration())) {
            browsed.add(Messages.text((Message) each));
        }
        assertThat(browsed).containsExactly("a1", "b1", "a3", "b2", "a4");

        TextReceiver selective = expectAllButTheRestOfItsGroup(client.consume("selected", "JMSPriority = 4"));
        skipOn("queue://selected");
        selective.expect("a3", "a4");

        TextReceiver pulling =
                expectAllButTheRestOfItsGroup(client().prefetch(0).consume("pulled"));
        skipOn("queue://pulled");
        pulling.expect("a3", "a4");
    }

    private void aMessageWithoutAGroupHoldsUpNothing() throws Exception {
        consume("ungrouped").expect("before", "after");
        skipOn("queue://ungrouped");
        await("an empty queue")
                .until(() -> api().get("/queues/ungrouped").path("depth").asInt() == 0);
    }

    private void aDurableSubscriptionGoesOnOnceItIsSkipped() throws Exception {
        TextReceiver subscriber = expectAllButTheRestOfItsGroup(subscriber());
        skipOn(TOPIC);
        subscriber.expect("a3", "a4");
    }

    private void aDeadLetterAndAScheduledMessageHoldUpNoOthers() throws Exception {
        api().expect(victims.get("failing"), "waiting", "damaged");
        assertThat(api().act("/queues/ActiveMQ.DLQ/redrive").path("moved").asInt())
                .isOne();
        consume("failing").expect("other");
        skipOn("queue://ActiveMQ.DLQ");

        api().expect(victims.get("scheduled"), "waiting", "damaged");
        schedule(sender("scheduled"), "soon", 1);
        consume("scheduled").expect("soon");
        skipOn("queue://Waybill.Scheduled");
    }

    private void aMessageThatIsReadableAgainGoesOutInItsPlace() throws Exception {
        TextReceiver receiver = expectAllButTheRestOfItsGroup(consume("healed"));
        damage.get("healed").flip();
        receiver.expect(victimOf("healed"), "a3", "a4");
    }

    private static TextReceiver expectAllButTheRestOfItsGroup(TextReceiver receiver) throws Exception {
        receiver.expect("a1", "b1", "b2");
        receiver.expectNothing();
        return receiver;
    }

    private void sendAround(String destination) throws Exception {
        TextSender sender = sender(destination).sendInGroup("a", "a1").sendInGroup("b", "b1");
        sendVictim(destination, sender, "a")
                .sendInGroup("a", "a3")
                .sendInGroup("b", "b2")
                .sendInGroup("a", "a4");
    }

    private TextSender sendVictim(String destination, TextSender sender, String group) throws Exception {
        Message victim =
                group == null ? sender.text(victimOf(destination)) : sender.grouped(group, victimOf(destination));
        sender.send(victim);
        victims.put(destination, victim.getJMSMessageID());
        return sender;
    }

    private void deadLetterOne() throws Exception {
        sendVictim("failing", sender("failing"), "a").sendInGroup("b", "other");
        api().act("/queues/failing/groups/a/dead-letter");
        api().act("/queues/failing/groups/b/dead-letter");
    }

    private void schedule(TextSender sender, String text, long delayMs) throws Exception {
        Message message = sender.text(text);
        message.setLongProperty("AMQ_SCHEDULED_DELAY", delayMs);
        sender.send(message);
        victims.putIfAbsent("scheduled", message.getJMSMessageID());
    }

    private void stopAfterMuchLog() throws Exception {
        TextSender sender = sender("ballast");
        for (String label : numbered("ballast", BALLAST_MEGABYTES)) {
            sender.send(padded(label, 1 << 20));
        }
        broker().stop();
    }

    private void flipAll() throws Exception {
        for (String destination : victims.keySet()) {
            damage.put(
                    destination, StoreDamage.in(broker(), victimOf(destination)).flip());
        }
    }

    private TextReceiver subscriber() throws Exception {
        return client().clientId("reader").connect().subscribeDurably(TOPIC, "all");
    }

    private void skipOn(String destination) throws Exception {
        api().act("/damaged/" + damagedIdOn(destination) + "/skip");
    }

    /** The stall must come long before {@code stall-after}, which is as long as a test waits. */
    private String damagedIdOn(String destination) {
        return await("a stall on " + destination)
                .until(
                        () -> api().get("/overview")
                                .path("stalls")
                                .valueStream()
                                .filter(stall ->
                                        stall.path("destination").asText().equals(destination))
                                .filter(stall -> stall.path("kind").asText().equals("damaged"))
                                .map(stall -> stall.path("damagedId").asText())
                                .findFirst()
                                .orElse(""),
                        id -> !id.isEmpty());
    }

    private static String victimOf(String destination) {
        return "the victim on " + destination;
    }

    private BrokerApi api() {
        return broker().api().heldToItsContract();
    }

    private String run(String... words) throws Exception {
        ChildProcess command = broker().waybill(words).run();
        assertThat(command.exitStatus()).as(command.printed()).isZero();
        return command.printed();
    }
}
