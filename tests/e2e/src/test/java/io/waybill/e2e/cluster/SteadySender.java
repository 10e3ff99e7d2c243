package io.waybill.e2e.cluster;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.waiting.Timeouts.await;

import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.client.TextSender;
import io.waybill.support.waiting.Background;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.JMSException;
import java.util.concurrent.atomic.AtomicInteger;

/** Sends numbered messages to a cluster, one confirmed send after another, while a test works on its nodes. */
final class SteadySender {
    private static final String QUEUE = "orders";
    private static final int MAX_MESSAGES = 500_000;

    /** A fault mostly follows a wait for service, so that many sends then go without a pause. */
    private static final int SURGE = 200;

    /** Otherwise the sender would take the CPU that the nodes need to start. */
    private static final int PAUSE_MS = 20;

    private final ClusterFixture cluster;
    private final AtomicInteger confirmed = new AtomicInteger();
    private final Background load;
    private volatile boolean sending = true;
    private volatile int surgesUpTo;

    SteadySender(ClusterFixture cluster) throws JMSException {
        this.cluster = cluster;
        TextSender sender = cluster.client().connect().sender(QUEUE);
        load = Background.run(() -> {
            while (sending && confirmed.get() < MAX_MESSAGES) {
                sender.send("m" + (confirmed.get() + 1));
                if (confirmed.incrementAndGet() > surgesUpTo) {
                    Thread.sleep(PAUSE_MS);
                }
            }
        });
        awaitService();
    }

    void awaitService() {
        int before = confirmed.get();
        surgesUpTo = before + SURGE;
        await("more confirmed sends").atMost(Timeouts.LIMIT.multipliedBy(2)).until(() -> confirmed.get() > before + 20);
    }

    void assertNothingIsLost() throws Exception {
        sending = false;
        load.join();
        cluster.client().consume(QUEUE).expect(numbered("m", confirmed.get()));
    }
}
