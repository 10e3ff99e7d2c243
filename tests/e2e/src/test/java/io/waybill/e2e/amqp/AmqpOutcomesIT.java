package io.waybill.e2e.amqp;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.client.Messages;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.jms.JmsQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AmqpOutcomesIT extends OverAmqp {

    private static final int REJECTED = 2;
    private static final int RELEASED = 3;
    private static final int FAILED = 4;
    private static final int UNDELIVERABLE = 5;

    @ParameterizedTest
    @CsvSource({RELEASED + ", 1", FAILED + ", 2"})
    void aMessageThatIsGivenBackComesAgainAndIsCountedOnlyIfItFailed(int outcome, int count) throws Exception {
        send(jmsQueue, "a");
        JMSConsumer consumer = qpid(JMSContext.CLIENT_ACKNOWLEDGE).createConsumer(jmsQueue);

        settle(expect(consumer, "a"), outcome);

        assertThat(deliveryCount(expect(consumer, "a"))).isEqualTo(count);
    }

    @ParameterizedTest
    @ValueSource(ints = {REJECTED, UNDELIVERABLE})
    void aMessageThatIsRejectedIsDeadLettered(int outcome) throws Exception {
        send(jmsQueue, "a");
        JMSConsumer consumer = qpid(JMSContext.CLIENT_ACKNOWLEDGE).createConsumer(jmsQueue);

        settle(expect(consumer, "a"), outcome);

        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("a");
        expectNothing(consumer);
    }

    @Test
    void aCloseCountsWhatWasSeenAndNotWhatWasPrefetched() throws Exception {
        send(jmsQueue, "seen", "prefetched");
        try (JMSContext context = qpid(JMSContext.CLIENT_ACKNOWLEDGE)) {
            expect(context.createConsumer(jmsQueue), "seen");
        }

        JMSConsumer consumer = qpid().createConsumer(jmsQueue);
        assertThat(deliveryCount(expect(consumer, "seen"))).isEqualTo(2);
        assertThat(deliveryCount(expect(consumer, "prefetched"))).isEqualTo(1);
    }

    @Test
    void aConsumerThatAsksForSettledMessagesGetsEachAtMostOnce() throws Exception {
        send(jmsQueue, "a");
        var factory = new JmsConnectionFactory(amqpUrl() + "?jms.presettlePolicy.presettleAll=true");
        try (JMSContext context = qpid(factory, JMSContext.CLIENT_ACKNOWLEDGE)) {
            context.createProducer().send(jmsQueue, "b");
            expect(context.createConsumer(jmsQueue), "a", "b");
        }

        expectNothing(qpid().createConsumer(jmsQueue));
    }

    @Test
    void aTransactionTakesEffectWholeAtItsCommit() throws Exception {
        Queue results = new JmsQueue(queue + ".results");
        JMSConsumer watcher = qpid().createConsumer(results);
        send(jmsQueue, "a");
        JMSContext worker = qpid(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = worker.createConsumer(jmsQueue);

        expect(consumer, "a");
        worker.createProducer().send(results, "first try");
        worker.rollback();
        expect(consumer, "a");
        worker.createProducer().send(results, "second try");
        expectNothing(watcher);
        worker.commit();

        assertThat(drain(watcher)).containsExactly("second try");
        worker.close();
        expectNothing(qpid().createConsumer(jmsQueue));
    }

    @Test
    void aRollbackBringsAGroupAgainInOrderAndCountsOnlyWhatWasSeen() throws Exception {
        sendGrouped(jmsQueue, "A1", "A2", "A3", "A4");
        JMSContext worker = qpid(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = worker.createConsumer(jmsQueue);
        expect(consumer, "A1", "A2");

        worker.rollback();

        assertThat(deliveryCount(expect(consumer, "A1", "A2"))).isEqualTo(2);
        assertThat(deliveryCount(expect(consumer, "A3", "A4"))).isEqualTo(1);
    }

    @Test
    void aMessageWhoseListenerKeepsThrowingUsesItsAttempts() throws Exception {
        String strict = "strict." + queue;
        send(new JmsQueue(strict), "a");
        AtomicInteger calls = new AtomicInteger();

        qpid().createConsumer(new JmsQueue(strict)).setMessageListener(message -> {
            calls.incrementAndGet();
            throw new IllegalStateException("cannot handle it");
        });

        assertThat(awaitDeadLetters(strict, 1)).map(Messages::text).containsExactly("a");
        assertThat(calls).hasValue(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 1100})
    void aTransactionThatSpansAFailoverLeavesNothingToBeProcessedTwice(int count) throws Exception {
        String[] texts =
                IntStream.range(0, count).mapToObj(number -> "A" + number).toArray(String[]::new);
        sendGrouped(jmsQueue, texts);
        LinkProxy link = closeAfterTest(new LinkProxy(broker().port("amqp")));
        JMSContext worker = qpid(
                new JmsConnectionFactory("failover:(amqp://127.0.0.1:" + link.port() + ")"),
                JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = worker.createConsumer(jmsQueue);
        expect(consumer, "A0");

        link.cut();
        Message again = next(consumer);
        while (!again.getJMSRedelivered()) {
            again = next(consumer);
        }
        assertThatThrownBy(worker::commit).isInstanceOf(TransactionRolledBackRuntimeException.class);

        List<String> committed = new ArrayList<>();
        while (committed.size() < count) {
            String text = next(consumer).getBody(String.class);
            try {
                worker.commit();
                committed.add(text);
            } catch (TransactionRolledBackRuntimeException toBeRepeated) {
                // The client can take its first transaction after a reconnect for doubtful too.
            }
        }
        assertThat(committed).containsExactly(texts);
        expectNothing(consumer);
    }

    @Test
    void aFirstRollbackWithAFullPrefetchKeepsItsConnection() throws Exception {
        sendGrouped(
                jmsQueue,
                IntStream.range(0, 1100).mapToObj(number -> "A" + number).toArray(String[]::new));
        JMSContext worker = qpid(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = worker.createConsumer(jmsQueue);
        expect(consumer, "A0");

        worker.rollback();

        expect(consumer, "A0", "A1");
    }

    @Test
    void aCommitThatFindsNoRoomRollsBack() throws Exception {
        Queue refusing = new JmsQueue("refusing." + queue);
        send(refusing, "x".repeat(6000));
        send(jmsQueue, "a");
        JMSContext worker = qpid(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = worker.createConsumer(jmsQueue);
        expect(consumer, "a");

        worker.createProducer().send(refusing, "x".repeat(6000));

        assertThatThrownBy(worker::commit).isInstanceOf(TransactionRolledBackRuntimeException.class);
        assertThat(expect(consumer, "a").getJMSRedelivered()).isTrue();
    }

    @Test
    void aFailedCommitEndsTheConnectionOfAClientThatHoldsMoreOfTheGroup() throws Exception {
        Queue refusing = new JmsQueue("refusing." + queue);
        send(refusing, "x".repeat(6000));
        sendGrouped(jmsQueue, "A1", "A2");
        JMSContext worker = qpid(JMSContext.SESSION_TRANSACTED);
        var dropped = new CompletableFuture<JMSException>();
        worker.setExceptionListener(cause -> {
            if (cause.getMessage().contains("must not overtake")) {
                dropped.complete(cause);
            }
        });
        expect(worker.createConsumer(jmsQueue), "A1");

        worker.createProducer().send(refusing, "x".repeat(6000));

        assertThatThrownBy(worker::commit).isInstanceOf(JMSRuntimeException.class);
        await("the connection to be dropped").until(dropped::isDone);
        expect(qpid().createConsumer(jmsQueue), "A1", "A2");
    }

    @Test
    void aStrictGroupIsParkedAfterItsAttemptsAndHoldsUpOnlyItself() throws Exception {
        Queue strict = new JmsQueue("strict." + queue);
        sendGrouped(strict, "A1", "A2");
        JMSContext worker = qpid(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = worker.createConsumer(strict);

        Message head = null;
        for (int attempt = 1; attempt <= 3; attempt++) {
            head = expect(consumer, "A1");
            assertThat(deliveryCount(head)).isEqualTo(attempt);
            worker.rollback();
        }
        sendGrouped(strict, "B1");

        expect(consumer, "B1");
        worker.commit();
        expectNothing(consumer);
        assertThat(broker().api().search("id", head.getJMSMessageID()).get(0).field("explanation"))
                .contains("parked");
    }

    private static void settle(Message message, int outcome) throws JMSException {
        message.setIntProperty("JMS_AMQP_ACK_TYPE", outcome);
        message.acknowledge();
    }

    private static int deliveryCount(Message message) throws JMSException {
        return message.getIntProperty("JMSXDeliveryCount");
    }
}
