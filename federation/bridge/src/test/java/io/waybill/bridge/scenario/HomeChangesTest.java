package io.waybill.bridge.scenario;

import static io.waybill.bridge.scenario.HomeMesh.GROUPS;
import static io.waybill.bridge.scenario.HomeMesh.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.policy.HomeMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Lists change one broker at a time under traffic, while links break and brokers restart. */
class HomeChangesTest {
    private static final List<String> NAMES = List.of("a", "b", "c", "d");
    private static final int ROUNDS = 500;
    private static final int GROUPS_USED = 12;

    private final HomeMesh mesh = new HomeMesh();
    private final Map<String, TestClient.Receiving> consumers = new HashMap<>();

    /** By group and entry broker, how many were sent, and how many have been consumed in order. */
    private final Map<String, Integer> sent = new TreeMap<>();

    private final Map<String, Integer> consumed = new TreeMap<>();
    private final Set<String> seen = new HashSet<>();
    private boolean expectsOrder = true;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("homes.seeds", 6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyGroupIsConsumedOnceInOrderAndByOneConsumerAtATime(long seed) throws Refusal {
        changeLists(new Random(seed), ROUNDS);
    }

    /** Without a home, only a group that enters at one broker has an order. */
    @ParameterizedTest
    @MethodSource("seeds")
    void groupsStayInOrderWhenTheHomesAreRemoved(long seed) throws Refusal {
        changeLists(new Random(seed), ROUNDS / 2);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void withoutHomesAGroupThatEntersEverywhereIsStillConsumedOnce(long seed) throws Refusal {
        expectsOrder = false;
        changeLists(new Random(seed), ROUNDS / 2);
    }

    private void changeLists(Random random, int removeInRound) throws Refusal {
        HomeMap wanted = anyList(random);
        mesh.start(wanted, NAMES.toArray(String[]::new));
        for (int round = 0; round < ROUNDS; round++) {
            String name = NAMES.get(random.nextInt(NAMES.size()));
            int action = random.nextInt(100);
            if (round >= removeInRound) {
                wanted = HomeMap.NONE;
            }
            if (action < 2) {
                wanted = round < removeInRound ? anyList(random) : wanted;
            } else if (action < 25) {
                mesh.reload(wanted, name);
            } else if (action < 27) {
                mesh.get(name).cutLinks();
            } else if (action < 29) {
                consumers.remove(name);
                mesh.restart(name);
            } else if (action < 35) {
                toggleConsumer(name);
            } else if (action < 40) {
                mesh.get(name).reading = !mesh.get(name).reading || random.nextBoolean();
            } else if (action < 60) {
                consume(name);
            } else {
                send(name, random, expectsOrder && removeInRound < ROUNDS);
            }
            mesh.network.runFor(2 + random.nextInt(random.nextBoolean() ? 3 : 200));
            if (expectsOrder) {
                assertNoGroupIsAtTwoConsumers();
            }
        }

        mesh.reload(wanted, NAMES.toArray(String[]::new));
        mesh.brokers.values().forEach(broker -> broker.reading = true);
        if (consumers.isEmpty()) {
            toggleConsumer("a");
        }
        for (int i = 0; i < 600 && !consumed.equals(sent); i++) {
            mesh.network.runFor(100);
            NAMES.forEach(this::consume);
        }
        assertThat(consumed).isEqualTo(sent);
        mesh.network.runFor(5000);
        for (String name : NAMES) {
            assertThat(mesh.get(name).messagesKept()).isZero();
            assertThat(mesh.get(name).engine.homes().report().history().isSettled())
                    .isTrue();
        }
    }

    private void assertNoGroupIsAtTwoConsumers() {
        assertThat(consumers.values().stream()
                        .flatMap(each -> each.labels.stream()
                                .map(label -> label.charAt(0))
                                .distinct()))
                .as("the groups that the consumers hold")
                .doesNotHaveDuplicates();
    }

    private static HomeMap anyList(Random random) {
        List<String> homes = NAMES.stream().filter(name -> random.nextBoolean()).toList();
        return homes.size() > 1 && random.nextInt(3) > 0
                ? HomeMesh.homes(homes.toArray(String[]::new))
                : HomeMesh.homes(NAMES.get(random.nextInt(NAMES.size())));
    }

    private void send(String name, Random random, boolean onlyItsOwnGroups) throws Refusal {
        List<String> labels = new ArrayList<>();
        for (int i = random.nextInt(20); i >= 0; i--) {
            int group = random.nextInt(GROUPS_USED);
            String stream =
                    GROUPS.get(onlyItsOwnGroups ? group - group % NAMES.size() + NAMES.indexOf(name) : group) + name;
            labels.add(stream + sent.merge(stream, 1, Integer::sum));
        }
        Transaction transaction = random.nextInt(4) == 0 ? mesh.get(name).client.begin() : null;
        mesh.get(name).client.send(ORDERS, transaction, labels);
        if (transaction != null) {
            transaction.commit(refusal -> assertThat(refusal).isNull());
        }
    }

    private void toggleConsumer(String name) throws Refusal {
        TestClient.Receiving open = consumers.remove(name);
        if (open == null) {
            consumers.put(name, mesh.get(name).client.subscribe(ORDERS));
        } else {
            open.close();
        }
    }

    private void consume(String name) {
        TestClient.Receiving consumer = consumers.get(name);
        if (consumer != null) {
            for (String label : consumer.labels) {
                String stream = label.substring(0, 2);
                String next = stream + consumed.merge(stream, 1, Integer::sum);
                assertThat(seen.add(label)).as("%s is new", label).isTrue();
                if (expectsOrder) {
                    assertThat(label).isEqualTo(next);
                }
            }
            consumer.acknowledgeFirst(consumer.labels.size());
            consumer.labels.clear();
        }
    }
}
