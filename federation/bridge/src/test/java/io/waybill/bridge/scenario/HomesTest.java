package io.waybill.bridge.scenario;

import static io.waybill.bridge.scenario.HomeMesh.GROUPS;
import static io.waybill.bridge.scenario.HomeMesh.ORDERS;
import static io.waybill.bridge.scenario.HomeMesh.groupsOf;
import static io.waybill.bridge.scenario.HomeMesh.homes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.bridge.BrokerNetwork;
import io.waybill.core.engine.admin.Requester;
import io.waybill.core.engine.admin.Selection;
import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.home.HomeFormat;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.HomeMap;
import io.waybill.core.policy.Ordering;
import io.waybill.core.port.Rights;
import io.waybill.core.status.MessageLocation;
import io.waybill.openwire.codec.PeerFrame;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A queue whose groups several homes share. */
class HomesTest {
    private static final HomeMap TWO = homes("east", "west");
    private static final HomeMap THREE = homes("east", "west", "north");

    private final HomeMesh mesh = new HomeMesh();
    private final TestNetwork network = mesh.network;

    private static List<String> labels(List<String> groups, String... suffixes) {
        return Stream.of(suffixes)
                .flatMap(suffix -> groups.stream().map(group -> group + suffix))
                .toList();
    }

    private static String groupFromEastToNorth() {
        return groupsOf("north", THREE).stream()
                .filter(groupsOf("east", TWO)::contains)
                .findFirst()
                .orElseThrow();
    }

    /** As a broker of the first release, it says nothing of its homes. */
    private void silence(String broker) {
        network.rewriting = frame -> frame instanceof PeerFrame.HomeNews news
                        && HomeFormat.report(news.report()).broker().equals(broker)
                ? new PeerFrame.Trouble(null)
                : frame;
    }

    @Test
    void eachGroupGoesToOneHomeWhereverItIsSent() {
        mesh.start(TWO, "east", "west", "shop");

        for (String entry : List.of("shop", "east", "west")) {
            mesh.sendAt(entry, GROUPS, entry);
            network.runFor(200);
        }

        for (String home : List.of("east", "west")) {
            assertThat(groupsOf(home, TWO)).isNotEmpty();
            assertThat(mesh.labelsOn(home)).isEqualTo(labels(groupsOf(home, TWO), "shop", "east", "west"));
        }
        assertThat(mesh.get("shop").messagesKept()).isZero();
    }

    @Test
    void aMessageWithoutAGroupStaysAtAHomeThatItEntered() {
        mesh.start(TWO, "east", "west", "shop");

        mesh.get("east").client.send(ORDERS, "-1", "-2");
        mesh.get("shop").client.send(ORDERS, "-3", "-4");
        network.runFor(200);

        assertThat(mesh.labelsOn("east")).startsWith("-1", "-2").hasSize(3);
        assertThat(mesh.labelsOn("west")).hasSize(1);
    }

    @Test
    void aConsumerAnywhereGetsTheGroupsOfAllHomesAndOneAtAHomeIsServedFirst() throws Refusal {
        mesh.start(TWO, "east", "west", "shop");
        TestClient.Receiving far = mesh.get("shop").client.subscribe(ORDERS);
        TestClient.Receiving near = mesh.get("east").client.subscribe(ORDERS);
        network.runFor(200);

        mesh.sendAt("shop", GROUPS, "1");
        network.runFor(500);

        assertThat(near.labels).containsAll(labels(groupsOf("east", TWO), "1"));
        assertThat(far.labels).isNotEmpty();
        assertThat(Stream.concat(near.labels.stream(), far.labels.stream()))
                .containsExactlyInAnyOrderElementsOf(labels(GROUPS, "1"));
    }

    @Test
    void aHomeThatIsDownHoldsUpOnlyItsOwnGroupsEvenThroughARestartOfTheOthers() {
        mesh.start(TWO, "east", "west", "shop");
        network.kill(mesh.get("west"));
        mesh.restart("east");
        mesh.restart("shop");

        mesh.sendAt("shop", GROUPS, "1");
        mesh.get("shop").client.send(ORDERS, "-1");
        network.runFor(1500);

        assertThat(mesh.labelsOn("east"))
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                labels(groupsOf("east", TWO), "1").stream(), Stream.of("-1"))
                        .toList());
        MessageLocation waiting = mesh.where("shop", groupsOf("west", TWO).get(0) + "1");
        assertThat(waiting.reason()).isEqualTo("link-down");
        assertThat(waiting.explanation()).contains("home, west", "Connection refused");

        mesh.restart("west");
        network.runFor(5000);
        assertThat(mesh.labelsOn("west")).isEqualTo(labels(groupsOf("west", TWO), "1"));
    }

    @Test
    void aGroupMovesToANewHomeOnlyOnceItsEarlierMessagesAreConsumed() throws Refusal {
        mesh.start(TWO, "east", "west", "shop");
        String moving = groupFromEastToNorth();
        mesh.sendAt("shop", List.of(moving), "1");
        mesh.start(THREE, "north");
        mesh.reload(THREE, "east", "west", "shop");

        mesh.sendAt("shop", GROUPS, "2");
        mesh.sendAt("north", List.of(moving), "3");
        network.runFor(2000);

        assertThat(mesh.labelsOn("north"))
                .containsExactlyInAnyOrderElementsOf(labels(
                        groupsOf("north", THREE).stream()
                                .filter(group -> !group.equals(moving))
                                .toList(),
                        "2"));
        assertThat(mesh.labelsOn("west")).isEqualTo(labels(groupsOf("west", THREE), "2"));
        assertThat(mesh.where("shop", moving + "2").explanation())
                .contains("group on east are consumed", "new home, north");
        assertThat(mesh.where("north", moving + "3").reason()).isEqualTo("group-moving");
        assertThat(mesh.statusOn("north").handover())
                .containsExactly("east may still have messages of groups that move.");

        TestClient.Receiving consumer = mesh.get("east").client.subscribe(ORDERS, null, moving);
        network.runFor(1000);
        assertThat(consumer.labels).containsExactly(moving + "1");
        consumer.acknowledgeAll();
        network.runFor(2000);
        assertThat(consumer.labels).containsExactlyInAnyOrder(moving + "1", moving + "2", moving + "3");
        assertThat(mesh.statusOn("north").handover()).isEmpty();
    }

    @Test
    void brokersThatDisagreeSaySoAndHoldOnlyTheGroupsInQuestion() {
        mesh.start(TWO, "east", "west", "north", "shop");
        mesh.reload(THREE, "east", "west", "north");

        // The first of these are on their way before the sender hears of the change.
        mesh.sendAt("shop", GROUPS, "1");
        network.runFor(2000);

        assertThat(mesh.labelsOn("north")).isEmpty();
        assertThat(mesh.labelsOn("east")).isEqualTo(labels(groupsOf("east", THREE), "1"));
        MessageLocation waiting = mesh.where("shop", groupFromEastToNorth() + "1");
        assertThat(waiting.reason()).isEqualTo("homes-disagree");
        assertThat(waiting.explanation())
                .contains("Here they are [east, west], and on east they are [east, north, west]");
        assertThat(mesh.statusOn("east").disagreements())
                .containsExactly("The homes of orders are [east, north, west] on east, but [east, west] on shop.");

        mesh.reload(THREE, "shop");
        network.runFor(1000);
        assertThat(mesh.labelsOn("north")).containsExactlyInAnyOrderElementsOf(labels(groupsOf("north", THREE), "1"));
        assertThat(mesh.statusOn("east").disagreements()).isEmpty();
    }

    @Test
    void theGroupsOfALostHomeGoOnOnceAnOperatorGivesItUp() throws Refusal {
        mesh.start(TWO, "east", "west");
        network.kill(mesh.get("west"));
        network.runFor(10);
        mesh.sendAt("east", GROUPS, "1");
        mesh.reload(homes("east"), "east");
        mesh.restart("east");
        mesh.sendAt("east", GROUPS, "2");
        network.runFor(1000);
        assertThat(mesh.labelsOn("east")).isEqualTo(labels(groupsOf("east", TWO), "1", "2"));
        assertThat(mesh.where("east", groupsOf("west", TWO).get(0) + "1").explanation())
                .contains("has heard from west", "reclaim it on east");

        List<BrokerNetwork.Reclaimed> reclaimed = new ArrayList<>();
        mesh.get("east").endpoint.bridges.reclaim("west", reclaimed::add);
        assertThat(reclaimed).containsExactly(new BrokerNetwork.Reclaimed(0, true));
        network.runFor(1000);

        assertThat(mesh.labelsOn("east"))
                .containsSubsequence(labels(groupsOf("west", TWO), "1", "2"))
                .hasSize(2 * GROUPS.size());
        assertThat(mesh.get("east").engine.inspector().queue(SystemQueues.outbox(ORDERS)))
                .isNull();
    }

    @Test
    void aTransactionThatSpansAChangeKeepsItsOrderAndIsWaitedFor() throws Refusal {
        mesh.start(TWO, "east", "west", "north");
        String moving = groupFromEastToNorth();
        Transaction atOldHome = mesh.get("east").client.begin();
        Transaction atNewHome = mesh.get("north").client.begin();
        mesh.get("east").client.send(ORDERS, atOldHome, List.of(moving + "1"));
        mesh.get("north").client.send(ORDERS, atNewHome, List.of(moving + "3"));
        mesh.reload(THREE, "east", "west", "north");
        network.runFor(2000);
        mesh.get("east").client.send(ORDERS, atOldHome, List.of(moving + "2"));
        atOldHome.commit(refusal -> assertThat(refusal).isNull());
        network.runFor(2000);
        assertThat(mesh.labelsOn("north")).isEmpty();

        TestClient.Receiving consumer = mesh.get("east").client.subscribe(ORDERS);
        network.runFor(100);
        consumer.acknowledgeAll();
        network.runFor(2000);
        mesh.get("north").client.send(ORDERS, atNewHome, List.of(moving + "4"));
        atNewHome.commit(refusal -> assertThat(refusal).isNull());
        network.runFor(2000);

        assertThat(consumer.labels).isEqualTo(labels(List.of(moving), "1", "2", "3", "4"));
    }

    @Test
    void whatWaitedForASingleHomeGoesFirstWhenItGetsCompany() {
        mesh.start(homes("east"), "east", "west", "shop");
        network.kill(mesh.get("east"));
        network.runFor(10);
        mesh.sendAt("shop", GROUPS, "1");
        mesh.reload(TWO, "east", "west", "shop");
        mesh.sendAt("shop", GROUPS, "2");
        network.runFor(100);
        mesh.restart("east");
        network.runFor(5000);

        for (String home : List.of("east", "west")) {
            assertThat(mesh.labelsOn(home)).hasSize(2 * groupsOf(home, TWO).size());
            for (String group : groupsOf(home, TWO)) {
                assertThat(mesh.labelsOn(home)).containsSubsequence(group + "1", group + "2");
            }
        }
    }

    /** A single home needs no list of its own, and a new one may never have had the old list. */
    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void aSingleHomeIsReplacedOnlyOnceItsGroupIsConsumed(boolean oldHasList, boolean newIsRunning) throws Refusal {
        mesh.start(oldHasList ? homes("east") : HomeMap.NONE, "east").start(homes("east"), "shop");
        if (newIsRunning) {
            mesh.start(homes("east"), "west");
        }
        mesh.sendAt("shop", List.of("A"), "1");
        network.runFor(200);

        mesh.reload(oldHasList ? homes("west") : HomeMap.NONE, "east");
        mesh.reload(homes("west"), "shop");
        mesh.sendAt("shop", List.of("A", "B"), "2");
        if (newIsRunning) {
            mesh.reload(homes("west"), "west");
        } else {
            mesh.start(homes("west"), "west");
        }
        network.runFor(3000);

        assertThat(mesh.labelsOn("west")).containsExactly("B2");
        assertThat(mesh.where("shop", "A2").explanation()).contains("group on east are consumed", "new home, west");
        TestClient.Receiving consumer = mesh.get("east").client.subscribe(ORDERS, null, "A");
        network.runFor(100);
        assertThat(consumer.labels).containsExactly("A1");
        consumer.acknowledgeAll();
        network.runFor(3000);
        assertThat(consumer.labels).containsExactly("A1", "A2");
        mesh.brokers
                .keySet()
                .forEach(name -> assertThat(mesh.statusOn(name).handover()).isEmpty());
    }

    @Test
    void aQueueWhoseHomeIsRemovedKeepsAGroupOnlyOnceItIsConsumedThere() throws Refusal {
        mesh.start(homes("east"), "east", "shop");
        mesh.sendAt("shop", List.of("A"), "1");
        network.runFor(200);

        mesh.reload(HomeMap.NONE, "east");
        mesh.get("shop").homes = HomeMap.NONE;
        mesh.restart("shop");
        network.runFor(10);
        mesh.sendAt("shop", List.of("A", "B"), "2");
        network.runFor(3000);
        mesh.sendAt("shop", List.of("A"), "3");
        network.runFor(100);

        assertThat(mesh.labelsOn("shop")).containsExactly("B2");
        assertThat(mesh.where("shop", "A3").reason()).isEqualTo("group-moving");
        TestClient.Receiving consumer = mesh.get("east").client.subscribe(ORDERS, null, "A");
        network.runFor(100);
        consumer.acknowledgeAll();
        network.runFor(3000);
        assertThat(consumer.labels).containsExactly("A1", "A2", "A3");
        assertThat(mesh.get("shop").engine.inspector().queue(SystemQueues.outbox(ORDERS)))
                .isNull();
    }

    @Test
    void twoBrokersThatHaveAlwaysNamedEachOtherAsTheHomeExchangeTheirMessages() {
        mesh.start(homes("west"), "east").start(homes("east"), "west");
        mesh.sendAt("east", List.of("A"), "1");
        mesh.sendAt("west", List.of("A"), "2");
        network.runFor(200);
        mesh.restart("east");
        mesh.restart("west");
        network.runFor(10);
        mesh.sendAt("east", List.of("A"), "3");
        network.runFor(2000);

        assertThat(mesh.labelsOn("west")).containsExactly("A1", "A3");
        assertThat(mesh.labelsOn("east")).containsExactly("A2");
        assertThat(mesh.statusOn("east").disagreements()).isEmpty();
    }

    @Test
    void aFormerHomeHoldsBackTheMessagesOfABrokerThatStillListsItAlsoAfterARestart() {
        mesh.start(homes("east"), "east", "west", "shop");
        mesh.reload(homes("west"), "east", "west");
        network.runFor(2000);
        mesh.restart("east");
        mesh.sendAt("shop", List.of("A"), "1");
        network.runFor(2000);
        assertThat(mesh.labelsOn("east")).isEmpty();

        mesh.reload(homes("west"), "shop");

        network.runFor(3000);
        assertThat(mesh.labelsOn("west")).containsExactly("A1");
    }

    @Test
    void aFormerHomeThatCannotReportIsNotWaitedFor() {
        silence("east");
        mesh.start(HomeMap.NONE, "east", "west").start(homes("east"), "shop");
        mesh.sendAt("shop", List.of("A"), "1");
        network.runFor(200);

        mesh.reload(homes("west"), "shop");
        mesh.sendAt("shop", List.of("A"), "2");
        network.runFor(2000);

        assertThat(mesh.labelsOn("east")).containsExactly("A1");
        assertThat(mesh.labelsOn("west")).containsExactly("A2");
    }

    @Test
    void aNewHomeThatCannotReportGetsAllGroupsWhenTheHandoverHasEnded() throws Refusal {
        silence("west");
        mesh.start(HomeMap.NONE, "west").start(homes("east"), "east", "shop");
        mesh.sendAt("shop", List.of("A"), "1");
        network.runFor(200);

        mesh.reload(homes("west"), "east", "shop");
        mesh.sendAt("shop", List.of("A", "B"), "2");
        network.runFor(2000);

        assertThat(mesh.labelsOn("west")).isEmpty();
        assertThat(mesh.where("shop", "B2").explanation()).contains("until the handover", "new home, west");
        TestClient.Receiving consumer = mesh.get("east").client.subscribe(ORDERS);
        network.runFor(100);
        consumer.acknowledgeAll();
        consumer.close();
        List<String> later = IntStream.range(3, 200).mapToObj(n -> "A" + n).toList();
        for (String label : later) {
            mesh.get("shop").client.send(ORDERS, label);
            network.runFor(10);
        }
        assertThat(mesh.labelsOn("west"))
                .contains("B2")
                .containsSubsequence("A2", "A3")
                .containsSubsequence(later);
    }

    @Test
    void aSingleHomeThatIsLostIsReplacedOnceAnOperatorGivesItUp() throws Refusal {
        mesh.start(homes("east"), "east", "west");
        network.kill(mesh.get("east"));
        network.runFor(10);
        mesh.sendAt("west", List.of("A"), "1");
        mesh.reload(homes("west"), "west");
        mesh.sendAt("west", List.of("A"), "2");
        network.runFor(1000);
        assertThat(mesh.where("west", "A2").explanation()).contains("has heard from east", "reclaim it on west");

        mesh.get("west").endpoint.bridges.reclaim("east", reclaimed -> {});
        network.runFor(1000);

        assertThat(mesh.labelsOn("west")).containsExactly("A1", "A2");
    }

    @Test
    void withRebalanceAnIdleGroupComesBackFromAnotherBrokerToAConsumerAtItsHome() throws Refusal {
        mesh.start(TWO, "east", "west");
        mesh.get("east").dispatch = new DispatchPolicy(Ordering.STICKY, true, false);
        TestClient.Receiving far = mesh.get("west").client.subscribe(ORDERS);
        network.runFor(200);
        List<String> groups = groupsOf("east", TWO).subList(0, 2);
        mesh.sendAt("east", groups, "1");
        network.runFor(200);
        far.acknowledgeFirst(1);

        TestClient.Receiving near = mesh.get("east").client.subscribe(ORDERS);
        network.runFor(500);
        mesh.sendAt("east", groups, "2");
        network.runFor(500);

        assertThat(near.labels).containsExactly(groups.get(0) + "2");
        assertThat(far.labels).containsExactly(groups.get(0) + "1", groups.get(1) + "1", groups.get(1) + "2");
    }

    @Test
    void whatAnOperatorMovesToASharedQueueGoesToTheHomesOfItsGroups() throws Refusal {
        mesh.start(TWO, "east", "west");
        Destination held = Destination.queue("held");
        mesh.get("east").client.send(held, null, labels(GROUPS, "1", "2"));
        network.runFor(200);

        mesh.get("east").engine.operator().move(held, ORDERS, Selection.ALL, new Requester("ann"), outcome -> {});
        network.runFor(1000);

        for (String home : List.of("east", "west")) {
            assertThat(mesh.labelsOn(home)).isEqualTo(labels(groupsOf(home, TWO), "1", "2"));
        }
        assertThatThrownBy(() -> mesh.get("east")
                        .engine
                        .operator()
                        .move(SystemQueues.outbox(ORDERS), ORDERS, Selection.ALL, new Requester("ann"), outcome -> {}))
                .hasMessageContaining("already on their way");
    }

    @Test
    void largeMessagesThatWentToAFormerHomeDoNotBlockItsLinkForGood() {
        mesh.start(TWO, "east", "west", "north", "shop");
        String moving = groupFromEastToNorth();
        List<String> sent = IntStream.range(0, 20).mapToObj(n -> moving + n).toList();
        mesh.get("shop").client.body = new Body(Body.Kind.BYTES, false, new byte[2 << 20]);
        mesh.get("east").reading = false;
        mesh.get("shop").client.send(ORDERS, null, sent);
        network.runFor(500);

        assertThat(mesh.statusOn("shop").transfersTo()).containsExactly("east");

        mesh.reload(THREE, "east", "west", "north", "shop");
        mesh.get("shop").reading = false;
        mesh.get("east").reading = true;
        network.runFor(200);
        mesh.get("shop").reading = true;
        network.runFor(8000);

        assertThat(mesh.statusOn("north").depth()).isEqualTo(sent.size());
    }

    @Test
    void aHomeKeepsTheRightsThatItHasWithoutHomes() throws Refusal {
        mesh.start(homes("east"), "east");
        Rights writer = new Rights() {
            @Override
            public boolean allows(Right right, Destination destination) {
                return right != Right.ADMIN;
            }

            @Override
            public boolean mayRelay() {
                return false;
            }
        };
        Destination held = Destination.queue("held");
        TestBroker east = mesh.get("east");
        east.client.send(held, "A1");
        east.client.send(ORDERS, "B1");

        east.engine.operator().move(held, ORDERS, Selection.ALL, new Requester("bob", "bob", writer), outcome -> {});
        network.runFor(200);

        assertThat(mesh.labelsOn("east")).containsExactly("B1", "A1");
        Session bob = east.engine.connect(new ClientInfo("bob", "bob", "bob", "tcp://bob", writer), east.client);
        var wanted =
                new Subscription("ID:bob:1:1", Destination.queue("orders.new"), null, null, 1, 0, false, false, false);
        assertThatThrownBy(() -> bob.subscribe(wanted, new TestClient.Receiving()))
                .isInstanceOf(Refusal.class);
    }
}
