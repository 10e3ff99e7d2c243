package io.waybill.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import org.junit.jupiter.api.Test;

/** A session's other consumers while it carries out a large acknowledgement in steps. */
class BusySessionTest {
    private static final Destination BULK = Destination.queue("bulk");
    private static final Destination ORDERS = Destination.queue("orders");
    private static final int HELD = 10_000;

    private final SteppedBroker broker = new SteppedBroker(DestinationPolicy.DEFAULT);
    private final Session session;
    private final SteppedBroker.Taker bulk;

    BusySessionTest() throws Refusal {
        session = broker.connect(new Silence() {
            @Override
            public void flush(long messageBytes) {
                session.flushed(messageBytes);
            }
        });
        broker.send(BULK, new String[HELD]);
        bulk = subscribe(BULK, HELD);
        broker.step(100);
        assertThat(bulk.got).hasSize(HELD);
    }

    @Test
    void aPullThatDoesNotWaitStillGetsWhatIsThere() throws Refusal {
        broker.send(ORDERS, "a");
        var taker = subscribe(ORDERS, 0);

        taker.subscriber.pull(0);
        acknowledgeInSteps();

        assertThat(taker.got).hasSize(1);
    }

    @Test
    void aPullOfAnEmptyQueueStillEnds() throws Refusal {
        var taker = subscribe(ORDERS, 0);

        taker.subscriber.limitDeliveries(1);
        taker.subscriber.drain();
        acknowledgeInSteps();

        assertThat(taker.drains).containsExactly(0);
    }

    @Test
    void aWildcardConsumerReachesAQueueBehindManyThatOthersHaveEmptied() throws Refusal {
        for (int i = 0; i < 200; i++) {
            broker.send(Destination.queue(i == 150 ? "many.kept" : "many.taken." + i), "a");
        }
        var taker = subscribe(Destination.queue("many.>"), 0);
        broker.step(20);
        broker.consume(Destination.queue("many.taken.>"));
        broker.step(20);

        taker.subscriber.limitDeliveries(1);
        acknowledgeInSteps();

        assertThat(taker.got).hasSize(1);
    }

    private void acknowledgeInSteps() {
        bulk.subscriber.acknowledge(bulk.deliveries, null);
        assertThat(session.isBusy()).isTrue();
        broker.step(500);
    }

    private SteppedBroker.Taker subscribe(Destination destination, int prefetch) throws Refusal {
        var taker = new SteppedBroker.Taker();
        taker.subscriber = session.subscribe(
                new Subscription("consumer", destination, null, null, prefetch, 0, false, false, false), taker);
        return taker;
    }
}
