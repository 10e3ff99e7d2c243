package io.waybill.bridge.scenario;

import static io.waybill.bridge.memory.MemoryNetwork.connector;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.bridge.memory.MemoryTransport;
import io.waybill.config.BridgeRules;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** How a bridge gets its link, loses it, and says so. */
class LinkTest {

    private final TestNetwork network = new TestNetwork();
    private final TestBroker near = network.start("near", connector("far", BridgeRules.DEFAULT));

    private TestBroker linkedPeer() {
        TestBroker far = network.start("far");
        network.runUntil(() -> near.isLinked() && far.isLinked());
        return far;
    }

    @Test
    void thePauseBetweenAttemptsDoublesUpToItsLimit() {
        network.runFor(1);
        List<Long> pausesMs = new ArrayList<>();
        while (pausesMs.size() < 7) {
            long failedAtMs = near.bridge().lastErrorAtMs();
            network.runUntil(() -> near.bridge().lastErrorAtMs() > failedAtMs);
            pausesMs.add(near.bridge().lastErrorAtMs() - failedAtMs);
        }

        assertThat(pausesMs).containsExactly(100L, 200L, 400L, 800L, 1600L, 3000L, 3000L);
        assertThat(near.bridge().lastError()).isEqualTo("Connection refused");
    }

    @Test
    void aPeerThatSaysNothingIsGivenUp() {
        network.start("far");
        near.reading = false;

        network.runUntil(
                () -> !near.endpoint.bridges.links().isEmpty() && near.bridge().lastError() != null);

        assertThat(near.bridge().lastError()).isEqualTo("no handshake came within 15000 ms");
    }

    @Test
    void aBrokerDoesNotBridgeToItself() {
        TestBroker alone = network.start("alone", connector("alone", BridgeRules.DEFAULT));

        network.runFor(1000);

        assertThat(alone.isLinked()).isFalse();
        assertThat(alone.bridge().lastError()).isEqualTo("that address is this broker's own");
    }

    @Test
    void aNewLinkEndsTheOldOneThatOnlyThePeerSawBreak() {
        TestBroker far = linkedPeer();
        far.reading = false;
        near.cutLinks();
        network.runUntil(() -> far.endpoint.transports().size() == 2);

        network.runUntil(() -> {
            List<MemoryTransport> transports = far.endpoint.transports();
            transports.get(transports.size() - 1).read(Integer.MAX_VALUE);
            return near.isLinked();
        });

        assertThat(far.endpoint.transports()).hasSize(1);
        assertThat(far.bridge().lastError()).isEqualTo("it has connected again");
    }

    @Test
    void aBrokerThatStopsTellsItsPeer() {
        linkedPeer().endpoint.bridges.stop();

        network.runUntil(() -> !near.isLinked());

        assertThat(near.bridge().lastError()).isEqualTo("it has stopped, or closed the bridge");
    }

    @Test
    void theBrokerThatWasDialledCanAskQuestionsToo() {
        near.endpoint.bridges.answerWith(
                (rights, question) -> CompletableFuture.completedFuture(new byte[] {question[0], 2}));

        CompletableFuture<byte[]> answer = linkedPeer().endpoint.bridges.ask("near", new byte[] {1});

        network.runUntil(answer::isDone);
        assertThat(answer.join()).containsExactly(1, 2);
    }

    @Test
    void aQuestionFailsWhenItsLinkBreaks() {
        TestBroker far = linkedPeer();
        far.reading = false;
        CompletableFuture<byte[]> answer = near.endpoint.bridges.ask("far", new byte[] {1});

        far.cutLinks();

        network.runUntil(answer::isDone);
        assertThatThrownBy(answer::join).hasRootCauseMessage("its link broke: the connection was closed");
    }
}
