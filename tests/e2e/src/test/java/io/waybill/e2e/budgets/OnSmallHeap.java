package io.waybill.e2e.budgets;

import static io.waybill.support.client.Messages.padded;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.StompSocket;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** A broker of its own for each test, with a small heap, on which the queue {@code full} holds 1 MB. */
@WaybillOnly("Classic has no such budgets")
abstract class OnSmallHeap extends EndToEnd {

    /** Set by the profile {@code large-budgets}. */
    static final boolean FULL = Boolean.getBoolean("budgets.full");

    /** Each budget is a part of the heap, so half the heap takes half the work to reach its end. */
    int heapMegabytes() {
        return FULL ? 128 : 64;
    }

    @BeforeEach
    void startBroker() throws IOException {
        use(ownBroker().javaOptions("-Xmx" + heapMegabytes() + "m").config("""
                        destinations:
                          - {queue: full, memory-limit: 1mb, disk-limit: 1mb, overflow: block}
                          - {queue: retried, ordering: strict, retry: {attempts: 5, delay: 1h, max-delay: 1h}}
                          - {topic: refusing, overflow: fail}
                        """).start());
    }

    final StompSocket stomp(String... headers) throws IOException {
        StompSocket socket = closeAfterTest(new StompSocket(broker().stompPort()));
        socket.connect("1.2", headers);
        return socket;
    }

    /** A new connection consumes with a selector, and sends small and larger messages in transactions. */
    final void expectAHealthyClientToWork() throws JMSException {
        try (JmsClient client = client().transacted().connect()) {
            TextReceiver receiver = client.consume(queue, "JMSPriority > 0");
            TextSender sender = client.sender(queue);
            for (int chars : List.of(10, 1_000, 100_000)) {
                sender.send(padded("healthy", chars)).commit();
                receiver.expect("healthy");
                receiver.commit();
            }
        }
    }
}
