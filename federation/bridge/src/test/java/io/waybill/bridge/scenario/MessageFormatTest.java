package io.waybill.bridge.scenario;

import static io.waybill.bridge.memory.MemoryNetwork.connector;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.config.BridgeRules;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.openwire.codec.PeerFrame;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A message crosses in its sender's format only to a broker that can keep it so. */
class MessageFormatTest {

    private static final Destination ORDERS = Destination.queue("orders");
    private static final BridgeRules DUPLEX =
            new BridgeRules(true, -1, -1, true, false, false, 10, true, false, false, List.of(), List.of(), List.of());
    private static final Message SENT = Message.builder(new MessageId("ID:shop:1:1", 1), ORDERS)
            .persistent(true)
            .deliveryTimeMs(5)
            .body(Body.encoded(Body.AMQP, new byte[] {1, 2}))
            .build();

    private final TestNetwork network = new TestNetwork();
    private final TestBroker dialling = network.start("dialling", connector("dialled", DUPLEX));
    private final TestBroker dialled = network.start("dialled");

    @Test
    void betweenBrokersOfThisReleaseItIsUnchanged() throws Refusal {
        assertThat(cross(dialling, dialled))
                .usingRecursiveComparison()
                .ignoringFields("extras")
                .isEqualTo(SENT);
    }

    @Test
    void theWayBackOfADuplexBridgeLeavesItUnchangedToo() throws Refusal {
        assertThat(cross(dialled, dialling))
                .usingRecursiveComparison()
                .ignoringFields("extras")
                .isEqualTo(SENT);
    }

    @Test
    void theFirstReleaseGetsItConverted() throws Refusal {
        network.rewriting = frame -> frame instanceof PeerFrame.Hello hello && hello.properties() != null
                ? new PeerFrame.Hello(
                        hello.brokerId(),
                        hello.brokerName(),
                        hello.duplex(),
                        hello.properties().replace("waybillExtensions=2", "waybillExtensions=1"))
                : frame;

        assertThat(cross(dialled, dialling).body().bytes()).containsExactly(1, 2);
        assertThat(network.frames)
                .filteredOn(PeerFrame.Forward.class::isInstance)
                .singleElement()
                .matches(frame -> ((PeerFrame.Forward) frame).message().fitsFirstFormat());
    }

    @Test
    void aClusterThatStillHasTheFirstFormatConvertsIt() throws Refusal {
        dialled.firstFormat = true;

        assertThat(cross(dialling, dialled).fitsFirstFormat()).isTrue();
    }

    private Message cross(TestBroker from, TestBroker to) throws Refusal {
        TestClient.Receiving consumer = to.client.subscribe(ORDERS);
        from.client.send(SENT);
        network.runUntil(() -> !consumer.messages.isEmpty());
        return consumer.messages.get(0);
    }
}
