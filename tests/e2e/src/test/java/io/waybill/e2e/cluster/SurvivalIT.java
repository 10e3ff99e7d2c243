package io.waybill.e2e.cluster;

import static io.waybill.support.client.Messages.deliveryCount;
import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.client.Messages.redelivered;
import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.client.XaClient;
import io.waybill.support.load.LoadTarget;
import io.waybill.support.load.Pace;
import io.waybill.support.load.Workload;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.Message;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import javax.transaction.xa.Xid;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ScheduledMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.Executable;

/** Each kind of state is made on one leader, and found on another. Each method makes one, and returns its check. */
@WaybillOnly("Classic has no replicated store")
class SurvivalIT extends OnCluster {

    @TestFactory
    List<DynamicTest> whenTheLeaderIsKilled() throws Exception {
        List<DynamicTest> checks = makeEveryKindOfState();
        checks.add(check("a message in a consumer's hands", unacknowledged()));
        checks.add(check("no open transaction", openTransaction()));
        awaitReplicated();

        cluster.leader().kill();

        return checks;
    }

    @TestFactory
    List<DynamicTest> onANodeThatWasAwayAndCaughtUpBySnapshotUnderTraffic() throws Exception {
        NodeFixture absent = cluster.follower();
        absent.kill();
        int logged = absent.broker().log().length();
        List<DynamicTest> checks = makeEveryKindOfState();

        LoadTarget target = LoadTarget.of(cluster);
        try (Workload traffic = Workload.start("snapshot", List.of(target), Pace.STEADY, 1)) {
            cluster.outrunTheLog();
            cluster.mend();
            assertThat(absent.broker().log().substring(logged)).contains("Copying the store");
            traffic.awaitProgress();
            traffic.expectFault("HAND_OVER", target);
            cluster.handOverTo(absent);
            traffic.finishAndCheck();
        }
        return checks;
    }

    /** The one that has the store must give a snapshot while there is no leader, or neither could ever become one. */
    @Test
    void aMajorityServesThoughOneOfItsTwoNodesFirstNeedsASnapshot() throws Exception {
        NodeFixture leader = cluster.leader();
        NodeFixture absent = cluster.follower();
        absent.kill();
        sender(queue).send("before");
        cluster.outrunTheLog();
        leader.kill();

        absent.start();

        sender(queue).send("after");
        client().consume(queue).expect("before", "after");
    }

    private List<DynamicTest> makeEveryKindOfState() throws Exception {
        List<DynamicTest> checks = new ArrayList<>(List.of(
                check("a queue, with a message larger than a log entry", queued()),
                check("a durable subscription", durableSubscription()),
                check("a count of attempts", attempts()),
                check("a parked group", parkedGroup()),
                check("a prepared XA branch", preparedBranch()),
                check("what a producer has sent", resend()),
                check("an idempotency key", idempotencyKey()),
                check("a pause", pause()),
                check("the trace", trace()),
                check("a schedule", schedule())));
        awaitReplicated();
        return checks;
    }

    /** The suite's time limit does not reach dynamic tests. */
    private static DynamicTest check(String name, Executable check) {
        return dynamicTest(name, () -> assertTimeoutPreemptively(Timeouts.LIMIT.multipliedBy(2), check));
    }

    private Executable queued() throws Exception {
        byte[] noise = new byte[5 << 20];
        new Random(1).nextBytes(noise);
        String large = Base64.getEncoder().encodeToString(noise);
        sender(queue).send("first", large, "last");
        return () -> {
            TextReceiver receiver = client().consume(queue);
            receiver.expect("first");
            assertThat(large.equals(receiver.next().getBody(String.class))).isTrue();
            receiver.expect("last");
        };
    }

    private Executable durableSubscription() throws Exception {
        String topic = "topic://" + queue;
        TextReceiver before = client().clientId(queue).connect().subscribeDurably(topic, "prices");
        sender(topic).send("seen");
        before.expect("seen");
        before.disconnect();
        sender(topic).send("while away");
        return () -> {
            sender(topic).send("after");
            client().clientId(queue).connect().subscribeDurably(topic, "prices").expect("while away", "after");
        };
    }

    /** The queue allows three. */
    private Executable attempts() throws Exception {
        String counting = queue + ".counting";
        sender(counting).sendInGroup("A", "A1");
        TextReceiver before = rejecting(counting);
        reject(before, "A1");
        before.expect("A1");
        cluster.leader().succeed("POST", "/queues/" + counting + "/pause");
        before.rollback();
        before.disconnect();
        return () -> {
            assertThat(group(counting).path("attempts").asInt()).isEqualTo(2);
            cluster.leader().succeed("POST", "/queues/" + counting + "/resume");
            TextReceiver after = rejecting(counting);
            assertThat(deliveryCount(after.expect("A1"))).isEqualTo(3);
            after.rollback();
            awaitParked(counting);
        };
    }

    private Executable parkedGroup() throws Exception {
        String parking = queue + ".parking";
        sender(parking).sendInGroup("A", "A1", "A2");
        TextReceiver before = rejecting(parking);
        reject(before, "A1");
        reject(before, "A1");
        awaitParked(parking);
        before.disconnect();
        return () -> {
            sender(parking).sendInGroup("B", "B1");
            TextReceiver after = client().consume(parking);
            after.expect("B1");
            cluster.leader().succeed("POST", "/queues/" + parking + "/groups/A/retry");
            after.expect("A1", "A2");
        };
    }

    private Executable preparedBranch() throws Exception {
        String in = queue + ".xa-in";
        String out = queue + ".xa-out";
        sender(in).send("taken");
        XaClient before = client().connectXa();
        Xid xid = before.prepared(() -> {
            before.client().consume(in).expect("taken");
            before.client().sender(out).send("given");
        });
        before.client().close();
        return () -> {
            XaClient after = client().connectXa();
            assertThat(after.inDoubt()).contains(xid);
            TextReceiver given = client().consume(out);
            sender(out).send("before the commit");
            given.expect("before the commit");
            after.resource().commit(xid, false);
            given.expect("given");
            sender(in).send("next");
            client().consume(in).expect("next");
        };
    }

    /** The very command goes to the next leader, as from a {@code failover:} client that missed its confirmation. */
    private Executable resend() throws Exception {
        String once = queue + ".once";
        TextSender sender = cluster.client().connect().sender(once);
        ActiveMQMessage sent = (ActiveMQMessage) sender.text("once");
        sender.send(sent);
        sent.setProducerId(sent.getMessageId().getProducerId());
        TextReceiver before = client().consume(once);
        before.expect("once");
        before.disconnect();
        return () -> {
            ((ActiveMQConnection) sender.client().connection()).syncSendPacket(sent.copy());
            sender.send("next");
            client().consume(once).expect("next");
        };
    }

    private Executable idempotencyKey() throws Exception {
        String route = "/queues/" + queue + ".keyed";
        JsonNode first = cluster.leader().succeed("POST", route + "/messages", "Idempotency-Key", "k");
        return () -> {
            assertThat(cluster.leader()
                            .succeed("POST", route + "/messages", "Idempotency-Key", "k")
                            .get("id"))
                    .isEqualTo(first.get("id"));
            assertThat(cluster.leader().get(route).path("depth").asInt()).isEqualTo(1);
        };
    }

    private Executable pause() throws Exception {
        String route = "/queues/" + queue + ".paused";
        cluster.leader().succeed("PUT", route);
        cluster.leader().succeed("POST", route + "/pause?side=send");
        return () -> assertThat(cluster.leader().get(route).path("sendPaused").asBoolean())
                .isTrue();
    }

    private Executable trace() throws Exception {
        String traced = queue + ".traced";
        sender(traced).send("traced");
        TextReceiver receiver = client().clientId(traced).consume(traced);
        String id = receiver.expect("traced").getJMSMessageID();
        receiver.disconnect();
        return () -> await("the trace").untilAsserted(() -> {
            JsonNode found = cluster.leader()
                    .get("/messages?id=" + URLEncoder.encode(id, UTF_8))
                    .at("/messages/0");
            assertThat(found.path("state").asText()).isEqualTo("consumed");
            assertThat(found.path("events").findValuesAsText("event"))
                    .containsExactly("sent", "delivered", "acknowledged");
            assertThat(found.path("events").toString()).contains(traced);
        });
    }

    /** It repeats for longer than the test takes, so the next leader must go on with it. */
    private Executable schedule() throws Exception {
        String ticks = queue + ".ticks";
        TextSender sender = sender(ticks);
        Message tick = sender.text("tick");
        tick.setLongProperty(ScheduledMessage.AMQ_SCHEDULED_PERIOD, 1000);
        tick.setIntProperty(ScheduledMessage.AMQ_SCHEDULED_REPEAT, 600);
        sender.send(tick);
        return () -> {
            int soFar = cluster.leader().get("/queues/" + ticks).path("depth").asInt();
            assertThat(client().consume(ticks).next(soFar + 1))
                    .map(Message::getJMSMessageID)
                    .doesNotHaveDuplicates();
        };
    }

    private Executable unacknowledged() throws Exception {
        String held = queue + ".held";
        sender(held).sendInGroup("A", "A1", "A2");
        client().clientAck().consume(held).expect("A1");
        return () -> {
            TextReceiver after = client().consume(held);
            assertThat(redelivered(after.expect("A1"))).isTrue();
            after.expect("A2");
        };
    }

    private Executable openTransaction() throws Exception {
        String open = queue + ".open";
        JmsClient client = client().transacted().connect();
        client.sender(open).send(padded("never committed", 1000));
        client.roundTrip();
        return () -> {
            sender(open).send("committed");
            client().consume(open).expect("committed");
        };
    }

    /** The log is replicated in order, so a confirmed send vouches for all before it. */
    private void awaitReplicated() throws Exception {
        sender(queue + ".marker").send("marker");
    }

    private JsonNode group(String strictQueue) throws Exception {
        return cluster.leader().get("/queues/" + strictQueue + "/groups").findParent("attempts");
    }

    private void awaitParked(String strictQueue) {
        await("the group to be parked")
                .until(() -> group(strictQueue).path("parked").asBoolean());
    }

    private TextReceiver rejecting(String strictQueue) throws Exception {
        return client().transacted().maximumRedeliveries(0).consume(strictQueue);
    }

    private static void reject(TextReceiver receiver, String text) throws Exception {
        receiver.expect(text);
        receiver.rollback();
    }

    private TextSender sender(String destination) throws Exception {
        return client().connect().sender(destination);
    }

    /** Without {@code failover:}, so that it brings nothing over to the next leader. */
    private ClientBuilder client() {
        return cluster.clientOf(cluster.leader());
    }
}
