package io.waybill.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.DestinationPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What takes heap without a request that could be refused for it. */
class HeapBudgetsTest {
    private static final int HEAP_BYTES = 16 << 20;
    private static final int MAX_BACKLOGS = HEAP_BYTES / 8192;

    private final SteppedBroker broker = new SteppedBroker(
            DestinationPolicy.DEFAULT,
            new BrokerLimits(HEAP_BYTES / 4, DestinationPolicy.UNLIMITED, MAX_BACKLOGS, HEAP_BYTES));

    @Test
    void aTransactionIsRefusedTheIdsOfTooManyProducersAndGivesThemBack() throws Refusal {
        Session session = broker.connect();
        int first = sendUntilRefused(session);

        assertThat(first).isBetween(1000, 10_000);
        assertThat(sendUntilRefused(session)).isEqualTo(first);
    }

    private int sendUntilRefused(Session session) throws Refusal {
        Transaction transaction = session.begin();
        List<Refusal> refusals = new ArrayList<>();
        int sent = 0;
        for (; refusals.isEmpty() && sent < 30_000; sent++) {
            Message message = broker.message(Destination.queue("orders"), Map.of());
            session.send(
                    message.withId(new MessageId("producer-" + sent, 1)),
                    transaction,
                    Confirm.ONLY_IF_REFUSED,
                    refusals::add);
            broker.step(1);
        }
        transaction.rollBack();
        return sent;
    }

    @Test
    void wildcardConsumersAreDisconnectedWhenNewQueuesOutgrowTheirBudget() throws Refusal {
        Link link = new Link();
        Session wide = broker.connect(link);
        for (int i = 0; i < 100; i++) {
            wide.subscribe(
                    new Subscription("c" + i, Destination.queue("a.>"), null, null, 1, 0, false, false, false), broker);
        }
        Session other = broker.connect();
        for (int i = 0; i < 100; i++) {
            other.createDestination(Destination.queue("a." + i));
        }
        broker.step(100);

        assertThat(link.ended).contains("cannot take on another queue");
    }

    @Test
    void onlyAClientThatDoesNotReadOfTemporaryDestinationsIsDisconnected() throws Refusal {
        Link deaf = new Link();
        broker.connect(deaf).watchTemporaries((destination, owner, exists) -> {});
        Link reading = new Link();
        reading.reads = broker.connect(reading);
        reading.reads.watchTemporaries((destination, owner, exists) -> {});
        Session maker = broker.connect();

        for (int i = 0; i < 2000; i++) {
            var temporary = new Destination(Destination.Kind.TEMPORARY_QUEUE, "reply-" + i);
            maker.createTemporary(temporary);
            maker.deleteTemporary(temporary);
            broker.step(1);
        }

        assertThat(deaf.ended).contains("does not read its advisories");
        assertThat(reading.ended).isNull();
    }

    @Test
    void topicsPastTheirShareWorkButAreNotOnRecord() throws Refusal {
        broker.state.destinations().limitHeapTo(100_000);
        for (int i = 0; i < 100; i++) {
            broker.send(Destination.topic(i + "x".repeat(1000)), "a");
        }
        var taker = broker.consume(Destination.topic("one more"));
        broker.send(Destination.topic("one more"), "a");

        assertThat(broker.state.destinations().topics()).hasSizeBetween(30, 50);
        assertThat(taker.got).hasSize(1);
    }

    private static final class Link extends Silence {
        Session reads;
        String ended;

        @Override
        public void flush(long messageBytes) {
            if (reads != null) {
                reads.flushed(messageBytes);
            }
        }

        @Override
        public void disconnect(String reason) {
            ended = reason;
        }
    }
}
