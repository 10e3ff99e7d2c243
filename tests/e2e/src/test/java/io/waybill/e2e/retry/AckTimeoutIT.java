package io.waybill.e2e.retry;

import static io.waybill.support.client.Messages.deliveryCount;
import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.ClassBroker;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Taking work back from a consumer that hangs. */
@WaybillOnly("Classic has no acknowledgement timeout of this kind")
class AckTimeoutIT extends EndToEnd {

    private static final long TIMEOUT_MS = 2_000;

    @RegisterExtension
    static final ClassBroker BROKER = new ClassBroker(broker -> broker.config(
            "destinations: [{queue: AckTimeoutIT.>, ordering: strict, ack-timeout: " + TIMEOUT_MS + "ms}]"));

    @Test
    void aHungConsumersMessageGoesToAnotherAndItsLateAckSettlesNothing() throws Exception {
        LinkProxy link = link();
        // The selector keeps the message from coming back to this consumer, however slowly the test runs.
        TextReceiver hung =
                client().via(link).failover().individualAck().connect().consume(queue, "JMSXDeliveryCount = 1");
        link.refuseReconnects();
        long sentMs = System.currentTimeMillis();
        sender(queue).sendInGroup("A", "A1", "A2");
        Message overdue = hung.expect("A1");
        TextReceiver other = client().failover().clientAck().consume(queue);

        assertThat(deliveryCount(other.expect("A1"))).isEqualTo(2);
        assertThat(System.currentTimeMillis() - sentMs).isGreaterThanOrEqualTo(TIMEOUT_MS);

        link.restore();
        hung.client().roundTrip();
        overdue.acknowledge();
        hung.disconnect();
        other.disconnect();

        consume(queue).expect("A1", "A2");
    }

    @Test
    void deliveryResumesAfterTwoExclusiveConsumersHaveEachHungOnce() throws Exception {
        List<String> ignored = new CopyOnWriteArrayList<>();
        List<String> processed = new CopyOnWriteArrayList<>();
        for (int each = 0; each < 2; each++) {
            AtomicBoolean hasHung = new AtomicBoolean();
            client().failover()
                    .clientAck()
                    .consume(queue + "?consumer.exclusive=true")
                    .jms()
                    .setMessageListener(message -> {
                        if (hasHung.getAndSet(true)) {
                            processed.add(text(message));
                            acknowledge(message);
                        } else {
                            ignored.add(text(message));
                        }
                    });
        }

        sender(queue).sendInGroup("A", numbered("A", 5));

        await("the last message").until(() -> processed.contains("A5"));
        assertThat(ignored).containsExactly("A1", "A1");
        assertThat(processed.stream().distinct()).containsExactlyElementsOf(numbered("A", 5));
    }

    /** In this mode the client does not forget that it has seen a message when it reconnects. */
    @Test
    void aMessageGetsPastTheDuplicateFilterOfTheClientThatItWasTakenFrom() throws Exception {
        sender(queue).sendInGroup("A", "A1", "A2");
        TextReceiver receiver = client().failover().individualAck().consume(queue);
        Message first = receiver.expect("A1");

        Message again = receiver.expect("A1");

        assertThat(again.getJMSMessageID()).isEqualTo(first.getJMSMessageID());
        assertThat(deliveryCount(again)).isEqualTo(2);
        again.acknowledge();
        receiver.expect("A2");
    }

    private static void acknowledge(Message message) {
        try {
            message.acknowledge();
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }
}
