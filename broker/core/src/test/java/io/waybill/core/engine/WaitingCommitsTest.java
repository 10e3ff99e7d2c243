package io.waybill.core.engine;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.Overflow;
import io.waybill.core.policy.RoutePolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Sends and commits that are to keep their place. A queue has room for one large message and a few small ones, and FULL has its large one. */
class WaitingCommitsTest {

    private static final Destination FULL = Destination.queue("full");
    private static final Destination FREE = Destination.queue("free");
    private static final Destination SOURCE = Destination.queue("source");
    private static final int LARGE = 6000;

    private final SteppedBroker broker = new SteppedBroker(new DestinationPolicy(
            new LimitPolicy(UNLIMITED, 10_000, Overflow.BLOCK, UNLIMITED),
            DispatchPolicy.DEFAULT,
            FailurePolicy.DEFAULT,
            RoutePolicy.DEFAULT,
            null,
            UNLIMITED,
            UNLIMITED));
    private final Session client = broker.connect();
    private final List<String> committed = new ArrayList<>();

    WaitingCommitsTest() throws Refusal {
        send(FULL, "first", LARGE, null);
    }

    @Test
    void aCommitHoldsItsPlaceAtEachOfItsDestinations() throws Refusal {
        Transaction both = begin();
        send(FULL, "both", LARGE, both);
        send(FREE, "both", 0, both);
        commit(both, "both");
        send(FREE, "plain", 0, null);
        Transaction last = begin();
        send(FREE, "last", 0, last);
        commit(last, "last");
        assertThat(committed).isEmpty();

        assertThat(drain(FULL)).containsExactly("first", "both");
        assertThat(drain(FREE)).containsExactly("both", "plain", "last");
    }

    @Test
    void aSendWaitsBehindAnEarlierOneToAListThatHasItsDestination() throws Refusal {
        send(Destination.queue("free,full"), "both", LARGE, null);
        send(FREE, "plain", 0, null);

        assertThat(drain(FULL)).containsExactly("first", "both");
        assertThat(drain(FREE)).containsExactly("both", "plain");
    }

    @Test
    void aSendToAListWaitsBehindAnEarlierOneToAPartOfIt() throws Refusal {
        send(FULL, "large", LARGE, null);
        send(Destination.queue("free,full"), "both", 0, null);

        assertThat(drain(FULL)).containsExactly("first", "large", "both");
    }

    @Test
    void sendsThatWaitInSeveralLinesAreStoredOnceAndInOrderWhenTheirConnectionEnds() throws Refusal {
        send(FULL, "large", LARGE, null);
        send(Destination.queue("source,free"), "elsewhere", 0, null);
        send(Destination.queue("free,full"), "both", 0, null);
        send(FREE, "plain", 0, null);

        client.disconnected();

        assertThat(drain(FREE)).containsExactly("elsewhere", "both", "plain");
        assertThat(drain(FULL)).containsExactly("first", "large", "both");
    }

    @Test
    void aWorkerThatAcknowledgesAndSendsOnKeepsItsOrder() throws Refusal {
        send(SOURCE, "a", 0, null);
        send(SOURCE, "b", 0, null);
        Subscriber source = subscribe(SOURCE);

        for (Delivery delivery : source.held()) {
            String name = delivery == source.held().get(0) ? "large" : "small";
            Transaction transaction = begin();
            source.acknowledge(List.of(delivery), transaction);
            send(FULL, name, name.equals("large") ? LARGE : 0, transaction);
            commit(transaction, name);
        }

        assertThat(drain(FULL)).containsExactly("first", "large", "small");
    }

    @Test
    void aCommitDoesNotWaitBehindOneThatNeedsTheRoomThatItFrees() throws Refusal {
        Subscriber full = subscribe(FULL);
        Transaction waiting = begin();
        send(FULL, "waiting", LARGE, waiting);
        send(FREE, "waiting", 0, waiting);
        commit(waiting, "waiting");

        Transaction freeing = begin();
        full.acknowledge(full.held(), freeing);
        send(FREE, "freeing", 0, freeing);
        commit(freeing, "freeing");

        assertThat(committed).containsExactly("freeing", "waiting");
    }

    private Transaction begin() throws Refusal {
        Transaction transaction = client.begin();
        transaction.keepItsPlace();
        return transaction;
    }

    private void commit(Transaction transaction, String name) {
        transaction.commit(refusal -> committed.add(refusal == null ? name : refusal.getMessage()));
        broker.step(5);
    }

    private void send(Destination to, String name, int bytes, Transaction transaction) {
        Message message = broker.message(to, Map.of("name", name, "padding", new byte[bytes]));
        client.send(message, transaction, Confirm.ONLY_IF_REFUSED, refusal -> {});
    }

    private Subscriber subscribe(Destination queue) throws Refusal {
        Subscriber subscriber =
                client.subscribe(new Subscription("own", queue, null, null, 10, 0, false, false, false), new Silence());
        broker.step(5);
        return subscriber;
    }

    private List<String> drain(Destination queue) throws Refusal {
        SteppedBroker.Taker taker = broker.consume(queue);
        for (int round = 0; round < 5; round++) {
            broker.step(5);
            taker.subscriber.acknowledge(taker.subscriber.held(), null);
        }
        return taker.got.stream()
                .map(message -> String.valueOf(PropertyMap.get(message.properties(), "name")))
                .toList();
    }
}
