package io.waybill.e2e.network;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.waiting.Timeouts.await;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.NetworkBroker;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Three brokers with a proxy between each two. The first word of a destination's name picks its network:
 *
 * <pre>
 * pair      a -> b
 * chain     a = b = c
 * triangle  a = b = c = a
 * fan       b <- a -> c, without conduit, and with remote consumers equal to local ones
 * </pre>
 */
@WaybillOnly("Classic strands and duplicates messages; MixedNetworkIT has what it takes part in")
class NetworkIT {
    private static final String DESTINATIONS = """
            destinations:
              - {queue: pair.kept, replay: false}
              - {queue: pair.patient, replay: 1h}
              - {queue: pair.brief, replay: 500ms}
              - {queue: pair.small, disk-limit: 10kb, overflow: fail}
              - {queue: home.b.>, home: b}
              - {queue: home.c.>, home: c}
              - {queue: chain.homely, home: b}
              - {queue: home.nowhere, home: nowhere}
            """;
    private static final String DUPLEX = "duplex: true, network-ttl: 2";
    private static final String NO_TEMPORARIES = "temporary-destinations: false";
    private static final int GROUPS = 7;
    private static final int MAX_TRANSFERS_FOR_A_CONSUMER = 25_000;

    private static NetworkBroker a;
    private static NetworkBroker b;
    private static NetworkBroker c;
    private static LinkProxy ab;
    private static LinkProxy ac;
    private static LinkProxy bc;

    @BeforeAll
    static void start() throws Exception {
        c = new NetworkBroker("c", DESTINATIONS);
        ac = new LinkProxy(c.port());
        bc = new LinkProxy(c.port());
        b = new NetworkBroker(
                "b",
                DESTINATIONS + "advisories: false\nnetwork:\n" + connector("chain", DUPLEX, uri(bc))
                        + connector("triangle", DUPLEX + ", " + NO_TEMPORARIES, uri(bc)));
        ab = new LinkProxy(b.port());
        String pair = NO_TEMPORARIES + ", exclude: pair.private, include-statically: pair.static";
        String fan = NO_TEMPORARIES + ", conduit-subscriptions: false, decrease-network-consumer-priority: false";
        a = new NetworkBroker(
                "a",
                DESTINATIONS.replace("disk-limit: 10kb", "disk-limit: 10mb")
                        + "network:\n"
                        + connector("pair", pair, uri(ab))
                        + connector("watchful", NO_TEMPORARIES, uri(ab) + "?wireFormat.maxInactivityDuration=1500")
                        + connector("chain", DUPLEX, uri(ab))
                        + connector("triangle", DUPLEX + ", " + NO_TEMPORARIES, uri(ab) + "," + uri(ac))
                        + connector("fan", fan, uri(ab) + "," + uri(ac)));
    }

    private static String connector(String name, String keys, String addresses) {
        return "  - {name: %s, uri: 'static:(%s)?maxReconnectDelay=100', include: ['%1$s.>', 'topic://%1$s.>'], %s}\n"
                .formatted(name, addresses, keys);
    }

    private static String uri(LinkProxy link) {
        return "tcp://127.0.0.1:" + link.port();
    }

    @AfterEach
    void mend() {
        List.of(a, b, c).forEach(NetworkBroker::disconnectClients);
        List.of(ab, ac, bc).forEach(LinkProxy::restore);
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable part : new AutoCloseable[] {a, b, c, ab, ac, bc}) {
            if (part != null) {
                part.close();
            }
        }
    }

    @Test
    void aChainDeliversEachMessageOnceAndInOrderThroughCuts() throws Exception {
        TextReceiver far = c.client().consume("chain.cuts");
        TextSender sender = a.client().transacted().connect().sender("chain.cuts");
        List<Message> received = new ArrayList<>();
        for (int round = 0; round < 12; round++) {
            sendInGroups(sender, round * 250, 250).commit();
            received.addAll(far.next(50));
            (round % 2 == 0 ? ab : bc).cut();
        }
        received.addAll(far.next(3000 - received.size()));

        assertThat(byGroup(received)).isEqualTo(expectedByGroup(3000));
        far.expectNothing();
        awaitLedgersAddUp("chain.cuts", 3000);
    }

    @Test
    void nothingComesTwiceWhenConfirmationsAreLostAndEitherBrokerIsKilled() throws Exception {
        TextReceiver subscriber = b.client().clientId("killed").connect().subscribeDurably("topic://pair.kills", "s");
        a.awaitConsumers("topic://pair.kills", 1);
        subscriber.disconnect();
        int sent = 0;
        for (NetworkBroker victim : List.of(b, a)) {
            b.client().prefetch(0).consume("pair.kills");
            a.awaitConsumers("pair.kills", 1);
            a.awaitConsumers("topic://pair.kills", 1);
            sendInGroups(a.sender("pair.kills"), sent++, 1);
            a.awaitDepth("pair.kills", 0);
            ab.holdReplies();
            JmsClient producer = a.client().transacted().connect();
            producer.sender("topic://pair.kills").send(numbered(victim == b ? "first" : "second", 20));
            sendInGroups(producer.sender("pair.kills"), sent, 99).commit();
            sent += 99;
            b.awaitDepth("pair.kills", sent);
            victim.broker().kill();
            ab.cut();
            victim.broker().start();
        }
        b.disconnectClients();

        TextReceiver consumer = b.client().consume("pair.kills");
        assertThat(byGroup(consumer.next(200))).isEqualTo(expectedByGroup(200));
        subscriber = b.client().clientId("killed").connect().subscribeDurably("topic://pair.kills", "s");
        a.sender("topic://pair.kills").send("last");
        subscriber.expect(numbered("first", 20));
        subscriber.expect(numbered("second", 20));
        subscriber.expect("last");
        consumer.expectNothing();
        awaitLedgersAddUp("pair.kills", 200);
    }

    @Test
    void aGroupKeepsItsOrderWhenItsConsumerMovesBackToWhereNewerMessagesWait() throws Exception {
        TextReceiver far = c.client().prefetch(1).consume("chain.back");
        TextSender sender = a.sender("chain.back").sendInGroup("g", numbered("old", 10));
        c.awaitDepth("chain.back", 10);
        far.expect("old1", "old2");
        far.disconnect();
        a.awaitConsumers("chain.back", 0);
        sender.sendInGroup("g", numbered("new", 3));

        TextReceiver near = a.client().consume("chain.back");
        near.expect(numbered("old", 10).subList(2, 10));
        near.expect(numbered("new", 3));
        awaitLedgersAddUp("chain.back", 13);
    }

    @Test
    void aMessageFollowsItsConsumerRoundATriangleAgainAndAgain() throws Exception {
        TextSender sender = a.sender("triangle.round");
        List<Message> received = new ArrayList<>();
        int sent = 0;
        for (NetworkBroker stop : List.of(b, c, a, c, b, a, b, c)) {
            sendInGroups(sender, sent, 20);
            sent += 20;
            TextReceiver consumer = stop.client().prefetch(5).consume("triangle.round");
            received.addAll(consumer.next(10));
            consumer.disconnect();
        }
        TextReceiver last = a.client().consume("triangle.round");
        received.addAll(last.next(sent - received.size()));

        assertThat(byGroup(received)).isEqualTo(expectedByGroup(sent));
        last.expectNothing();
        awaitLedgersAddUp("triangle.round", sent);
    }

    @Test
    void aTopicMessageThatTakesTwoWaysRoundATriangleIsDeliveredOnce() throws Exception {
        TextReceiver subscriber = c.client().consume("topic://triangle.news");
        a.awaitConsumers("topic://triangle.news", 2);
        a.sender("topic://triangle.news").send(numbered("m", 50));

        subscriber.expect(numbered("m", 50));
        subscriber.expectNothing();
    }

    @Test
    void aFanOutSharesAQueueAmongAllRemoteConsumers() throws Exception {
        List<TextReceiver> consumers = List.of(
                b.client().consume("fan.share"),
                c.client().consume("fan.share"),
                c.client().consume("fan.share"));
        a.awaitConsumers("fan.share", 3);
        a.sender("fan.share").send(numbered("m", 60));

        for (TextReceiver consumer : consumers) {
            consumer.next(20);
        }
        awaitLedgersAddUp("fan.share", 60);
    }

    @Test
    void groupsStickToRemoteConsumers() throws Exception {
        TextReceiver onB = b.client().consume("fan.sticky");
        TextReceiver onC = c.client().consume("fan.sticky");
        a.awaitConsumers("fan.sticky", 2);
        TextSender sender = a.sender("fan.sticky");
        sender.sendInGroup("x", "x0").sendInGroup("y", "y0");
        String groupOnB = Messages.group(onB.next());
        String groupOnC = Messages.group(onC.next());
        awaitLedgersAddUp("fan.sticky", 2);

        sender.sendInGroup(groupOnC, numbered("c", 5)).sendInGroup(groupOnB, numbered("b", 5));
        onB.expect(numbered("b", 5));
        onC.expect(numbered("c", 5));
    }

    @Test
    void whatAConsumerLeftBehindGoesBackOverAOneWayBridgeAndOnToAnother() throws Exception {
        TextReceiver leaver = b.client().clientAck().consume("fan.left");
        a.sender("fan.left").send(numbered("m", 5));
        leaver.expect(numbered("m", 5));
        leaver.disconnect();

        List<Message> again = c.client().consume("fan.left").next(5);
        assertThat(again).map(Messages::text).containsExactlyElementsOf(numbered("m", 5));
        assertThat(again).allMatch(Messages::redelivered);
        awaitLedgersAddUp("fan.left", 5);
    }

    @Test
    void withoutReplayAMessageStaysWhereItWent() throws Exception {
        TextReceiver leaver = b.client().prefetch(0).consume("pair.kept");
        TextSender sender = a.sender("pair.kept").sendInGroup("g", "gone");
        b.awaitDepth("pair.kept", 1);
        leaver.disconnect();
        a.awaitConsumers("pair.kept", 0);
        sender.sendInGroup("g", "stayed");

        a.client().consume("pair.kept").expect("stayed");
        b.client().consume("pair.kept").expect("gone");
    }

    @Test
    void aGroupThatEntersAtTwoBrokersIsNotLeftWaitingForItself() throws Exception {
        TextReceiver onB = b.client().prefetch(0).consume("chain.crossed");
        a.sender("chain.crossed").sendInGroup("g", "from a");
        b.awaitDepth("chain.crossed", 1);
        onB.disconnect();
        b.sender("chain.crossed").sendInGroup("g", "from b");

        assertThat(a.client().consume("chain.crossed").next(2))
                .map(Messages::text)
                .containsExactlyInAnyOrder("from a", "from b");
    }

    @Test
    void messagesWaitOutTheReplayDelayForTheirConsumerToReturn() throws Exception {
        TextReceiver leaver = b.client().prefetch(0).consume("pair.patient");
        a.sender("pair.patient").send("m");
        b.awaitDepth("pair.patient", 1);
        leaver.disconnect();
        a.awaitConsumers("pair.patient", 0);

        a.client().consume("pair.patient").expectNothing();

        b.client().consume("pair.patient").expect("m");
        assertThat(b.queue("pair.patient").at("/ledger/arrived").asInt()).isEqualTo(1);
    }

    @Test
    void messagesComeBackOnceTheReplayDelayIsOver() throws Exception {
        TextReceiver leaver = b.client().prefetch(0).consume("pair.brief");
        a.sender("pair.brief").sendInGroup("g", numbered("m", 3));
        b.awaitDepth("pair.brief", 3);
        leaver.disconnect();

        a.client().consume("pair.brief").expect(numbered("m", 3));

        awaitLedgersAddUp("pair.brief", 3);
    }

    @Test
    void aGroupThatIsLentBothWaysIsDeliveredOnBothBrokers() throws Exception {
        TextReceiver onA = consumeOnRequest(a, "chain.both", "a");
        TextReceiver onB = consumeOnRequest(b, "chain.both", "b");
        a.awaitConsumers("chain.both", 2);
        b.awaitConsumers("chain.both", 2);

        sendFor("b", a, "chain.both");
        b.awaitDepth("chain.both", 1);
        sendFor("a", b, "chain.both");
        a.awaitDepth("chain.both", 1);

        // Either broker may be the first to go on with the group, and the other follows at the latest once that is
        // consumed.
        FutureTask<Message> forB = new FutureTask<>(() -> onB.expect("for b"));
        new Thread(forB).start();
        onA.expect("for a");
        forB.get();
        awaitLedgersAddUp("chain.both", 2);
    }

    @Test
    void aRecallThatCrossesTheNewsThatAMessageIsBlockedLosesNothing() throws Exception {
        TextReceiver leaver = consumeOnRequest(b, "chain.keep", "b");
        sendFor("b", c, "chain.keep");
        b.awaitDepth("chain.keep", 1);
        TextReceiver onA = consumeOnRequest(a, "chain.keep", "a");
        c.awaitConsumers("chain.keep", 2);
        leaver.disconnect();
        c.awaitConsumers("chain.keep", 1);

        // A consumer on c makes it recall the message, which b does not hear yet.
        bc.holdReplies();
        TextReceiver onC = consumeOnRequest(c, "chain.keep", "c");
        sendFor("c", c, "chain.keep");
        onC.expectNothing();
        // Once b has transferred the same group to a, it says that the message is blocked, and c goes on with the
        // group.
        sendFor("a", b, "chain.keep");
        onC.expect("for c");
        bc.releaseReplies();
        // News of that consumer came before the recall, and this one comes after it.
        consumeOnRequest(c, "chain.keep", "nobody");
        b.awaitConsumers("chain.keep", 3);

        onA.expect("for a");
        consumeOnRequest(b, "chain.keep", "b").expect("for b");
        awaitLedgersAddUp("chain.keep", 3);
    }

    @Test
    void noMoreThanTheLimitIsLentForOneConsumerAndTheRestFollowsAsItIsConsumed() throws Exception {
        TextSender sender = a.client().transacted().connect().sender("pair.deep");
        sendInGroups(sender, 0, 500).commit();
        TextReceiver slow = b.client().prefetch(0).consume("pair.deep");
        b.awaitDepth("pair.deep", 500);

        sendInGroups(sender, 500, MAX_TRANSFERS_FOR_A_CONSUMER - 490).commit();
        b.awaitDepth("pair.deep", MAX_TRANSFERS_FOR_A_CONSUMER);
        a.awaitDepth("pair.deep", 10);

        slow.next(10);
        a.awaitDepth("pair.deep", 0);
        b.call("POST", "/queues/pair.deep/purge");
    }

    @Test
    void aRemoteSelectorTakesOnlyWhatItMatches() throws Exception {
        TextReceiver queue = b.client().connect().consume("pair.colours", "colour = 'red'");
        TextReceiver topic = b.client().connect().consume("topic://pair.colours", "colour = 'red'");
        a.awaitConsumers("topic://pair.colours", 1);
        for (String destination : List.of("pair.colours", "topic://pair.colours")) {
            TextSender sender = a.sender(destination);
            for (String colour : List.of("blue", "red")) {
                Message message = sender.text(colour);
                message.setStringProperty("colour", colour);
                sender.send(message);
            }
        }

        queue.expect("red");
        topic.expect("red");
        assertThat(b.queue("pair.colours").at("/ledger/arrived").asInt()).isEqualTo(1);
        assertThat(b.get("/topics/pair.colours").at("/ledger/arrived").asInt()).isEqualTo(1);
        a.client().consume("pair.colours").expect("blue");
    }

    @Test
    void excludedDestinationsStayAndStaticOnesGoUnasked() throws Exception {
        TextReceiver wide = b.client().consume("pair.private,pair.public");
        a.sender("pair.private").send("private");
        a.sender("pair.public").send("public");
        a.sender("pair.static").send("static");

        wide.expect("public");
        b.awaitDepth("pair.static", 1);
        assertThat(a.queue("pair.private").get("depth").asInt()).isEqualTo(1);
    }

    @Test
    void demandGoesNoFurtherThanItsTtl() throws Exception {
        TextReceiver beyond = c.client().consume("pair.ttl");
        a.sender("pair.ttl").send("m");

        beyond.expectNothing();
        assertThat(a.queue("pair.ttl").get("consumers").asInt()).isZero();
    }

    @Test
    void aReplyFindsItsTemporaryQueueTwoBridgesAway() throws Exception {
        NetworkScenarios.requestAndReply(a.client(), c.client(), "chain.ask");
        NetworkScenarios.requestAndReply(c.client(), a.client(), "chain.ask.back");
    }

    @Test
    void aDurableSubscriberMissesNothingWhileItOrTheLinkIsAway() throws Exception {
        String topic = "topic://chain.durable";
        TextReceiver subscriber = c.client().clientId("away").connect().subscribeDurably(topic, "s");
        a.awaitConsumers(topic, 1);
        subscriber.disconnect();
        TextSender sender = a.sender(topic).send("while offline");
        takeDown(ab);
        a.awaitConsumers(topic, 0);
        sender.send("while cut");
        ab.restore();

        subscriber = c.client().clientId("away").connect().subscribeDurably(topic, "s");
        subscriber.expect("while offline", "while cut");
        takeDown(ab);
        subscriber.jms().close();
        subscriber.client().session().unsubscribe("s");
        ab.restore();
        await("the bridges' subscriptions to end")
                .until(() -> a.get("/subscriptions").toString() + b.get("/subscriptions"), all -> !all.contains(topic));
    }

    @Test
    void aFullQueueOnThePeerHoldsUpOnlyItself() throws Exception {
        TextReceiver slow = b.client().prefetch(0).consume("pair.small");
        TextReceiver other = b.client().consume("pair.roomy");
        TextSender sender = a.sender("pair.small");
        Message last = null;
        for (String label : numbered("m", 4)) {
            last = sender.grouped("g", padded(label, 8000));
            sender.send(last);
        }
        a.awaitReason(last.getJMSMessageID(), "link-down", "b is not taking messages");

        a.sender("pair.roomy").send("passes");
        other.expect("passes");
        slow.expect(numbered("m", 4));
    }

    @Test
    void aRemoteQueuePointHoldsItsMessagesWhileTheLinkIsDownAndSaysWhy() throws Exception {
        takeDown(ab);
        takeDown(ac);
        TextSender sender = a.sender("home.b.billing");
        Message first = sender.text("m0");
        sender.send(first).send(numbered("m", 20));

        assertThat(a.awaitReason(first.getJMSMessageID(), "link-down", "closed during the handshake"))
                .contains("home, b", "bridge pair to b");
        ab.restore();
        b.awaitDepth("home.b.billing", 21);
        TextReceiver consumer = b.client().consume("home.b.billing");
        assertThat(consumer.expect("m0").getJMSMessageID()).isEqualTo(first.getJMSMessageID());
        consumer.expect(numbered("m", 20));
    }

    @Test
    void aQueueWithAHomeCanBeConsumedFromWhereItsMessagesWereSent() throws Exception {
        a.sender("chain.homely").send("m");
        b.awaitDepth("chain.homely", 1);

        a.client().consume("chain.homely").expect("m");
    }

    @Test
    void aMessageThatIsNoLongerInTransferIsReplayedAllTheSame() throws Exception {
        TextReceiver far = c.client().prefetch(0).consume("chain.moved.from");
        a.sender("chain.moved.from").send("m");
        c.awaitDepth("chain.moved.from", 1);
        far.disconnect();
        c.call("POST", "/queues/chain.moved.from/move?to=chain.moved.to");

        a.client().consume("chain.moved.to").expect("m");
    }

    @Test
    void aHomeIsReachedThroughTheBrokersOnTheWayOrNamedAsMissing() throws Exception {
        takeDown(ac);
        a.sender("home.c.billing").send(numbered("m", 20));
        c.client().consume("home.c.billing").expect(numbered("m", 20));

        TextSender lost = a.sender("home.nowhere");
        Message message = lost.text("m");
        lost.send(message);
        a.awaitReason(message.getJMSMessageID(), "link-down", "home, nowhere");
    }

    @Test
    void aBridgeComesUpAfterItsHandshakeIsCutAtAnyByte() throws Exception {
        takeDown(ab);
        TextReceiver consumer = b.client().consume("pair.handshake");
        TextSender sender = a.sender("pair.handshake");
        Message message = sender.text("m");
        sender.send(message);
        a.awaitReason(message.getJMSMessageID(), "link-down", "bridge pair to b");

        ab.cutNextConnectionsAfter(
                IntStream.range(0, 50).map(cut -> 1 + cut * 47).boxed().toList());
        ab.restore();
        consumer.expect("m");
        await("every cut to be made").until(() -> {
            ab.cut();
            return !ab.hasCutsToMake();
        });
        sender.send("after");
        consumer.expect("after");
    }

    @Test
    void aLinkThatStallsIsGivenUpAndDialledAgain() throws Exception {
        TextReceiver consumer = b.client().consume("watchful.stall");
        a.awaitConsumers("watchful.stall", 1);
        ab.holdReplies();
        TextSender sender = a.sender("watchful.stall").send("before");
        a.awaitLog("nothing was heard from it for 1500 ms");
        sender.send("after");
        ab.cut();

        consumer.expect("before", "after");
        awaitLedgersAddUp("watchful.stall", 2);
    }

    /** It is given nothing until it asks, and then only what {@link #sendFor} addressed to that reader. */
    private static TextReceiver consumeOnRequest(NetworkBroker node, String queue, String reader) throws JMSException {
        return node.client().prefetch(0).connect().consume(queue, "reader = '" + reader + "'");
    }

    /** All are of one group. */
    private static void sendFor(String reader, NetworkBroker entry, String queue) throws JMSException {
        TextSender sender = entry.sender(queue);
        Message message = sender.grouped("g", "for " + reader);
        message.setStringProperty("reader", reader);
        sender.send(message);
    }

    private static void takeDown(LinkProxy link) {
        link.refuseReconnects();
        link.cut();
    }

    private static TextSender sendInGroups(TextSender sender, int from, int count) throws JMSException {
        for (int n = from; n < from + count; n++) {
            sender.sendInGroup("g" + n % GROUPS, "m" + n);
        }
        return sender;
    }

    private static Map<String, List<String>> byGroup(List<Message> messages) {
        return messages.stream().collect(groupingBy(Messages::group, mapping(Messages::text, toList())));
    }

    private static Map<String, List<String>> expectedByGroup(int count) {
        return IntStream.range(0, count)
                .boxed()
                .collect(groupingBy(n -> "g" + n % GROUPS, mapping(n -> "m" + n, toList())));
    }

    /** All that arrived anywhere was consumed once or forwarded, and nothing is left. */
    private static void awaitLedgersAddUp(String queue, int sent) {
        await("the ledgers of " + queue + " to add up").untilAsserted(() -> {
            List<JsonNode> ledgers = new ArrayList<>();
            for (NetworkBroker node : List.of(a, b, c)) {
                ledgers.add(node.queue(queue).path("ledger"));
            }
            assertThat(sum(ledgers, "/consumed")).as("%s", ledgers).isEqualTo(sent);
            assertThat(sum(ledgers, "/held")).as("%s", ledgers).isZero();
            assertThat(sum(ledgers, "/arrived")).as("%s", ledgers).isEqualTo(sent + sum(ledgers, "/gone/forwarded"));
        });
    }

    private static int sum(List<JsonNode> ledgers, String path) {
        return ledgers.stream().mapToInt(ledger -> ledger.at(path).asInt()).sum();
    }
}
