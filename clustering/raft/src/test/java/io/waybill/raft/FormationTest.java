package io.waybill.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.waybill.cluster.NodeFailure;
import io.waybill.raft.Presence.Stage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FormationTest {
    private static final long LATER_NS = TimeUnit.SECONDS.toNanos(11);
    private static final UUID CLUSTER = new UUID(1, 1);
    private static final List<Seat> CONFIGURED = Stream.of("a", "b", "c")
            .map(node -> new Seat(NodeId.vacant(node), node + ":1"))
            .toList();

    private final Formation formation = new Formation();

    @Test
    void theFirstByNameFoundsOnceAllAreThere() {
        assertThat(decide(0, empty("a"), empty("b"), empty("c")))
                .isEqualTo(new Formation.Found(
                        List.of(empty("a").seat(), empty("b").seat(), empty("c").seat())));
        assertThat(waitOf(decide(0, empty("b"), empty("a"), empty("c")))).contains("node a is to found");
    }

    @Test
    void aMajorityFoundsOnlyAfterWaitingForTheRestAndKeepsTheirSeats() {
        assertThat(waitOf(decide(0, empty("a"), empty("b")))).contains("waits for node c");
        assertThat(decide(LATER_NS, empty("a"), empty("b")))
                .isEqualTo(new Formation.Found(
                        List.of(empty("a").seat(), empty("b").seat(), CONFIGURED.get(2))));
    }

    @Test
    void theWaitBeginsAgainWhenANodeComesOrGoes() {
        decide(0, empty("b"), empty("a"), empty("c"));
        assertThat(waitOf(decide(LATER_NS, empty("b"), empty("c")))).contains("waits for node a");
    }

    @Test
    void aWipedNodeThatReachesNobodyNeverFounds() {
        decide(0, empty("a"));
        assertThat(waitOf(decide(1000 * LATER_NS, empty("a")))).contains("node b", "node c");
    }

    @Test
    void aWipedMajorityJoinsTheOneNodeThatHasTheStore() {
        Presence survivor = node("c", "broker", CLUSTER, Stage.CAMPAIGNING, false);
        assertThat(decide(0, empty("a"), empty("b"), survivor)).isEqualTo(new Formation.Join(survivor));
    }

    @Test
    void twoNodesThatAreAboutToFoundBothHoldBack() {
        Presence a = node("a", "broker", null, Stage.FOUNDING, false);
        Presence b = node("b", "broker", null, Stage.FOUNDING, false);
        assertThat(waitOf(decide(0, a, b, empty("c")))).contains("node b is to found");
        assertThat(waitOf(decide(0, b, a, empty("c")))).contains("node a is to found");
    }

    @Test
    void theNodeWithASingleBrokersDataFounds() {
        assertThat(decide(0, single("c"), empty("a"), empty("b"))).isInstanceOf(Formation.Found.class);
        assertThat(waitOf(decide(0, empty("a"), empty("b"), single("c")))).contains("node c is to found");
    }

    @Test
    void aSingleBrokersDataIsNeverOverwritten() {
        assertThat(waitOf(decide(0, single("a"), single("b"), empty("c")))).contains("nodes a and b each hold");
        assertThatExceptionOfType(NodeFailure.class)
                .isThrownBy(() -> decide(0, single("a"), node("b", "broker", CLUSTER, Stage.SERVING, false)))
                .withMessageContaining("the cluster has formed without it");
    }

    @Test
    void aNodeOfAnotherBrokerIsNeitherJoinedNorCounted() {
        Presence stranger = node("b", "other", CLUSTER, Stage.SERVING, false);
        decide(0, empty("a"), stranger);
        assertThat(waitOf(decide(LATER_NS, empty("a"), stranger))).contains("another cluster, other");
    }

    @Test
    void aNodeThatIsNoMemberWaitsToBeAdded() {
        assertThat(waitOf(decide(0, empty("d"), node("a", "broker", CLUSTER, Stage.SERVING, false))))
                .endsWith("waybill cluster add d d:1");
    }

    private Formation.Step decide(long nowNs, Presence own, Presence... others) {
        Map<String, Survey.Answer> answers = new HashMap<>();
        for (Presence other : others) {
            answers.put(other.address(), new Survey.Answer(other, null));
        }
        return formation.decide(new Survey(own, answers), nowNs);
    }

    private static String waitOf(Formation.Step step) {
        assertThat(step).isInstanceOf(Formation.Wait.class);
        return ((Formation.Wait) step).why();
    }

    private static Presence empty(String node) {
        return node(node, "broker", null, Stage.UNFORMED, false);
    }

    private static Presence single(String node) {
        return node(node, "broker", null, Stage.UNFORMED, true);
    }

    private static Presence node(String node, String name, UUID cluster, Stage stage, boolean single) {
        Card card = new Card(name, new NodeId(node, "1"), cluster, List.of(), cluster != null);
        return new Presence(card, node + ":1", null, stage, single, 0, -1, CONFIGURED, List.of(), false);
    }
}
