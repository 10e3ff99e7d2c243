package io.waybill.bridge.scenario;

import static io.waybill.bridge.memory.MemoryNetwork.connector;
import static io.waybill.bridge.scenario.HomeMesh.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.config.BridgeRules;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.policy.HomeMap;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A group enters at two brokers, so what one transfers to the other waits for what that one has transferred. */
class BlockedTransfersTest {
    private static final int MAX_TRANSFERS_FOR_A_CONSUMER = 25_000;

    private final HomeMesh mesh = new HomeMesh();
    private final TestNetwork network = mesh.network;

    @Test
    void messagesThatWaitedForEachOtherStillReachAConsumerOnAThirdBroker() throws Refusal {
        mesh.start(HomeMap.NONE, "east", "west", "north");
        TestBroker east = mesh.get("east");
        TestBroker west = mesh.get("west");
        // Each broker goes on believing in the other's consumer, since it reads nothing more.
        TestClient.Receiving onEast = east.client.subscribe(ORDERS);
        TestClient.Receiving onWest = west.client.subscribe(ORDERS);
        network.runFor(50);
        east.reading = false;
        west.reading = false;
        onEast.close();
        onWest.close();
        east.client.send(ORDERS, "A1");
        west.client.send(ORDERS, "A2");
        network.runFor(50);
        east.reading = true;
        west.reading = true;
        network.runFor(5000);
        assertThat(List.of(east.bridge().sent(), west.bridge().sent())).containsOnly(1L);

        TestClient.Receiving onNorth = mesh.get("north").client.subscribe(ORDERS);
        network.runFor(5000);

        assertThat(onNorth.labels).containsExactlyInAnyOrder("A1", "A2");
        onNorth.acknowledgeAll();
        network.runUntil(() -> mesh.brokers.values().stream().allMatch(broker -> broker.messagesKept() == 0));
    }

    @Test
    void aGroupDoesNotStayWithABridgeThatItsBlockedMessagesHaveFilled() throws Refusal {
        TestBroker east = network.start("east", connector("west", BridgeRules.DEFAULT));
        TestBroker west = network.start("west", connector("north", BridgeRules.DEFAULT));
        TestClient.Receiving onNorth = network.start("north").client.subscribe(ORDERS);
        west.client.send(ORDERS, "A");
        network.runUntil(() -> onNorth.labels.size() == 1);
        west.client.subscribe(ORDERS);
        east.client.send(
                ORDERS,
                null,
                IntStream.rangeClosed(0, MAX_TRANSFERS_FOR_A_CONSUMER)
                        .mapToObj(number -> "A" + number)
                        .toList());
        network.runUntil(() -> east.bridge().sent() == MAX_TRANSFERS_FOR_A_CONSUMER);

        TestClient.Receiving onEast = east.client.subscribe(ORDERS);

        network.runUntil(() -> !onEast.labels.isEmpty());
        assertThat(onEast.labels).containsExactly("A" + MAX_TRANSFERS_FOR_A_CONSUMER);
    }
}
