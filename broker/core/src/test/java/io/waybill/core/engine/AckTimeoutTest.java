package io.waybill.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.session.EngineSession;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.RoutePolicy;
import org.junit.jupiter.api.Test;

class AckTimeoutTest {
    private static final long TIMEOUT_MS = 60_000;
    private static final Destination BULK = Destination.queue("bulk");
    private static final Destination ORDERS = Destination.queue("orders");

    private final SteppedBroker broker = new SteppedBroker(new DestinationPolicy(
            LimitPolicy.DEFAULT,
            DispatchPolicy.DEFAULT,
            new FailurePolicy(null, TIMEOUT_MS, false, DeadLetterPolicy.DEFAULT),
            RoutePolicy.DEFAULT,
            null,
            DestinationPolicy.UNLIMITED,
            DestinationPolicy.UNLIMITED));

    @Test
    void anAcknowledgementThatWaitsBehindALargeOneIsInTime() throws Refusal {
        broker.send(ORDERS, "a");
        broker.send(BULK, new String[20_000]);
        Session session = broker.connect();
        var orders = subscribe(session, ORDERS);
        var bulk = subscribe(session, BULK);
        broker.step(600);
        assertThat(bulk.deliveries).hasSizeGreaterThan(5000);

        bulk.subscriber.acknowledge(bulk.deliveries, null);
        orders.subscriber.acknowledge(orders.deliveries, null);
        broker.nowMs += TIMEOUT_MS;
        broker.step(100);

        assertThat(EngineSession.contextOf(session).isOpen()).isTrue();
    }

    private static SteppedBroker.Taker subscribe(Session session, Destination queue) throws Refusal {
        var taker = new SteppedBroker.Taker();
        taker.subscriber = session.subscribe(
                new Subscription(queue.name(), queue, null, null, 20_000, 0, false, false, false), taker);
        return taker;
    }
}
