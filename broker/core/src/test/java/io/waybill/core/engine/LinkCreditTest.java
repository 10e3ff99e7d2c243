package io.waybill.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A subscriber whose client grants credit, and gives single deliveries back. */
class LinkCreditTest {
    private static final Destination ORDERS = Destination.queue("orders");

    private final SteppedBroker broker = new SteppedBroker(DestinationPolicy.DEFAULT);

    @Test
    void settlingGivesNoCreditBack() throws Refusal {
        broker.send(ORDERS, "a", "a", "a", "a");
        var taker = consume(2);
        taker.subscriber.acknowledge(taker.deliveries, null);
        broker.step(20);
        assertThat(taker.numbers()).containsExactly(1L, 2L);

        taker.subscriber.limitDeliveries(3);
        broker.step(20);
        assertThat(taker.numbers()).containsExactly(1L, 2L, 3L);
    }

    @Test
    void aDrainEndsAfterWhatIsThereAndSpendsTheRest() throws Refusal {
        broker.send(ORDERS, "a", "b");
        var taker = consume(0);
        taker.subscriber.limitDeliveries(5);
        taker.subscriber.drain();
        broker.step(20);
        broker.send(ORDERS, "c");

        assertThat(taker.drains).containsExactly(2);
        assertThat(taker.numbers()).containsExactly(1L, 2L);
    }

    @Test
    void aDrainEndsWithItsCredit() throws Refusal {
        broker.send(ORDERS, "a", "b", "c");
        var taker = consume(0);
        taker.subscriber.limitDeliveries(2);
        taker.subscriber.drain();
        broker.step(20);

        assertThat(taker.drains).containsExactly(2);
    }

    @Test
    void aDamagedMessageGivesNoCreditBackAfterADrain() throws Refusal {
        broker.send(ORDERS, "a");
        broker.damaged.addAll(broker.log.keySet());
        var taker = consume(0);
        taker.subscriber.limitDeliveries(1);
        taker.subscriber.drain();
        broker.step(20);
        broker.send(ORDERS, "b");

        assertThat(taker.drains).containsExactly(0);
        assertThat(taker.got).isEmpty();

        taker.subscriber.limitDeliveries(1);
        broker.step(20);
        assertThat(taker.numbers()).containsExactly(2L);
    }

    @Test
    void whatIsGivenBackRegainsItsPlaceAndOnlyAFailureCounts() throws Refusal {
        broker.send(ORDERS, "a", "a", "a");
        var taker = consume(2);
        taker.subscriber.redeliver(List.of(taker.deliveries.get(0)), "failed");
        taker.subscriber.giveBack(List.of(taker.deliveries.get(1)));
        taker.subscriber.limitDeliveries(5);
        broker.step(20);

        assertThat(taker.numbers()).containsExactly(1L, 2L, 1L, 2L, 3L);
        assertThat(taker.deliveries).map(Delivery::redeliveries).containsExactly(0, 0, 1, 0, 0);
    }

    @Test
    void aRollbackCountsOnce() throws Refusal {
        broker.send(ORDERS, "a");
        var taker = consume(1);
        Transaction transaction = broker.connect().begin();
        taker.subscriber.acknowledge(taker.deliveries, transaction);
        transaction.rollBack();
        taker.subscriber.redeliver(List.copyOf(taker.deliveries), null);
        taker.subscriber.limitDeliveries(2);
        broker.step(20);

        assertThat(taker.deliveries).map(Delivery::redeliveries).containsExactly(0, 1);
    }

    private SteppedBroker.Taker consume(int credit) throws Refusal {
        var taker = broker.consume(new Subscription("consumer", ORDERS, null, null, 0, 0, false, false, false));
        taker.subscriber.limitDeliveries(credit);
        broker.step(20);
        return taker;
    }
}
