package io.waybill.openwire.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.transport.MemoryBroker;
import java.io.IOException;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConsumerControl;
import org.apache.activemq.command.ConsumerId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A consumer comes back with a prefetch of 0, which is either its own or one that its client forgot to raise. */
class LostPrefetchTest {

    private static final int MESSAGES = 3;

    private final MemoryBroker broker = OpenWireBroker.start();
    private final ScriptedClient client = new ScriptedClient(broker.address(), 12, "worker");

    LostPrefetchTest() throws IOException {}

    @AfterEach
    void stop() throws IOException {
        client.close();
        broker.close();
    }

    @Test
    void oneThatWasOpenedWithoutPrefetchGetsNone() throws IOException {
        consumeWithoutPrefetch();

        client.reconnect();
        consumeWithoutPrefetch();

        assertItTakesNothing();
    }

    @Test
    void norDoesOneWhoseConnectionWatchesAdvisoriesWithAPrefetch() throws IOException {
        client.reconnect();
        consumeWithoutPrefetch();
        watchAdvisories(1000);

        assertItTakesNothing();
    }

    @Test
    void norDoesOneWhoseClientHasAskedForAnotherConsumersPrefetch() throws IOException {
        client.reconnect();
        consumeWithoutPrefetch();
        var control = new ConsumerControl();
        control.setConsumerId(watchAdvisories(0));
        control.setPrefetch(1000);
        client.ask(control);

        assertItTakesNothing();
    }

    private void consumeWithoutPrefetch() throws IOException {
        client.consume(1, new ActiveMQQueue("orders"), 0, null);
    }

    private ConsumerId watchAdvisories(int prefetch) throws IOException {
        return client.consume(-1, AdvisorySupport.TEMP_DESTINATION_COMPOSITE_ADVISORY_TOPIC, prefetch, null);
    }

    /** A later client that has lost its prefetch is served later, and gets all without acknowledging any. */
    private void assertItTakesNothing() throws IOException {
        try (var forgetful = new ScriptedClient(broker.address(), 12, "forgetful")) {
            for (int sequence = 1; sequence <= MESSAGES; sequence++) {
                forgetful.send(1, sequence, "orders", null, null);
            }
            forgetful.reconnect();
            forgetful.consume(1, new ActiveMQQueue("orders"), 0, null);

            assertThat(forgetful.receive().getMessage()).as("the reminder").isNull();
            assertThat(forgetful.receive(MESSAGES))
                    .map(each -> each.getMessage().getMessageId().getProducerSequenceId())
                    .containsExactly(1L, 2L, 3L);
        }
    }
}
