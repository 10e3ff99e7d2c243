package io.waybill.e2e.retry;

import static io.waybill.support.client.Messages.deliveryCount;
import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.network.LinkProxy;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the next consumer sees after one has left, failed or crashed. */
class RedeliveryIT extends EndToEnd {

    private static final int LONE_CRASHES_ALLOWED = 7;
    private static final int MAX_CRASHES = 15;

    /** When a whole connection closes, 5.8.0 does not tell the broker how far it got. */
    @ParameterizedTest
    @EnumSource(names = {"V6_3_3", "V5_15_12"})
    void afterACleanCloseOnlyWhatTheApplicationSawCountsAsDelivered(ClientVersion version) throws Exception {
        sender(queue).send("a", "b", "c", "d");
        TextReceiver first = client().version(version).clientAck().consume(queue);
        first.expect("a", "b");

        first.disconnect();

        assertThat(consume(queue).next(4))
                .extracting(Messages::text, Messages::deliveryCount, Messages::redelivered)
                .containsExactly(tuple("a", 2, true), tuple("b", 2, true), tuple("c", 1, false), tuple("d", 1, false));
    }

    @WithEveryClient
    void closingOnlyTheConsumerCountsTheSameWay(ClientVersion version) throws Exception {
        sender(queue).send("a", "b");
        TextReceiver first = client().version(version).clientAck().consume(queue);
        first.expect("a");

        first.jms().close();
        first.client().roundTrip();

        assertThat(consume(queue).next(2)).map(Messages::deliveryCount).containsExactly(2, 1);
    }

    @Test
    void aConsumerThatNeverReceivedLeavesNoMark() throws Exception {
        sender(queue).send("a", "b");
        TextReceiver idle = consume(queue);
        idle.awaitPrefetched(2);

        idle.disconnect();

        assertThat(consume(queue).next(2)).map(Messages::deliveryCount).containsExactly(1, 1);
    }

    @Test
    void afterABrokenSocketAllThatWasDispatchedCountsAsDelivered() throws Exception {
        sender(queue).send("a", "b", "c");

        crashHolding(3);

        assertThat(consume(queue).next(3))
                .extracting(Messages::text, Messages::deliveryCount, Messages::redelivered)
                .containsExactly(tuple("a", 2, true), tuple("b", 2, true), tuple("c", 2, true));
    }

    @Test
    void eachBrokenSocketAddsToTheCount() throws Exception {
        sender(queue).send("a");

        crashHolding(1);
        crashHolding(1);

        assertThat(deliveryCount(consume(queue).expect("a"))).isEqualTo(3);
    }

    @WithEveryClient
    @WaybillOnly("Classic forgets the rollbacks and says 2")
    void rollbacksAtOneConsumerCountAtTheNext(ClientVersion version) throws Exception {
        sender(queue).send("a");
        TextReceiver first = client().version(version).transacted().consume(queue);
        for (int attempt = 1; attempt <= 5; attempt++) {
            assertThat(deliveryCount(first.expect("a"))).isEqualTo(attempt);
            first.rollback();
        }

        first.disconnect();

        assertThat(deliveryCount(consume(queue).expect("a"))).isEqualTo(6);
    }

    @Test
    @WaybillOnly("Classic sends the whole prefetch every time")
    void messagesThatWereOutInTwoCrashesAreSentOneAtATime() throws Exception {
        sender(queue).send(numbered("m", 20));
        crashHolding(20);
        crashHolding(20);

        JmsClient client = client().clientAck().connect();
        long startNs = System.nanoTime();
        TextReceiver third = client.consume(queue);
        Message first = third.expect("m1");
        client.roundTrip();
        int sentAlong = third.prefetched();

        // The broker sends more after a second without an ack, which a busy machine can take to get here.
        assertThat(sentAlong == 0
                        || Duration.ofNanos(System.nanoTime() - startNs).toSeconds() >= 1)
                .as("%d suspects were sent along with the first", sentAlong)
                .isTrue();
        first.acknowledge();
        for (String text : numbered("m", 20).subList(1, 20)) {
            third.expect(text).acknowledge();
        }
    }

    @Test
    void aConsumerThatWorksInBatchesIsNotLeftWaitingAfterTwoCrashes() throws Exception {
        sender(queue).send("a", "b", "c");
        crashHolding(3);
        crashHolding(3);

        consumeInOneTransaction("a", "b", "c");

        consume(queue).expectNothing();
    }

    @ParameterizedTest
    @CsvSource({"true, Volvo", "true,", "false, Volvo", "false,"})
    @WaybillOnly("Classic dead-letters the messages behind it unseen, or loops for ever")
    void aMessageThatCrashesItsConsumerIsDeadLetteredAlone(boolean transacted, String group) throws Exception {
        sender(queue).sendInGroup(group, "crashes").sendInGroup(group, numbered("m", 20));
        LinkProxy link = link();
        ClientBuilder worker = transacted
                ? client().via(link).transacted()
                : client().via(link).clientAck();
        List<String> processed = new ArrayList<>();
        int crashes = 0;

        while (workUntilCrash(worker.consume(queue), processed, 20)) {
            link.cut();
            assertThat(++crashes).isLessThan(MAX_CRASHES);
        }

        assertThat(deadLetters(queue)).map(Messages::text).containsExactly("crashes");
        assertThat(crashes).isGreaterThanOrEqualTo(LONE_CRASHES_ALLOWED);
        assertThat(processed).containsExactlyInAnyOrderElementsOf(numbered("m", 20));
        if (group != null) {
            assertThat(processed).isEqualTo(numbered("m", 20));
        }
    }

    /** Returns true on meeting the fatal message, and false once that is dead and all others are processed. */
    private boolean workUntilCrash(TextReceiver worker, List<String> processed, int others) throws Exception {
        long deadlineNs = System.nanoTime() + Timeouts.LIMIT.toNanos();
        while (processed.size() < others || deadLetters(queue).isEmpty()) {
            assertThat(System.nanoTime() - deadlineNs)
                    .as("stuck after %s", processed)
                    .isNegative();
            Message message = worker.jms().receive(20);
            if (message == null) {
                continue;
            }
            if (text(message).equals("crashes")) {
                return true;
            }
            processed.add(text(message));
            if (worker.client().session().getTransacted()) {
                worker.commit();
            } else {
                message.acknowledge();
                worker.client().roundTrip();
            }
        }
        return false;
    }

    private void consumeInOneTransaction(String... texts) throws JMSException {
        TextReceiver batcher = client().transacted().consume(queue);
        batcher.expect(texts);
        batcher.commit();
        batcher.disconnect();
    }

    /** A consumer is sent this many messages, looks at the first, and loses its socket. */
    private void crashHolding(int messages) throws Exception {
        LinkProxy link = link();
        TextReceiver doomed = client().via(link).clientAck().consume(queue);
        doomed.awaitPrefetched(messages);
        doomed.next();
        link.cut();
    }
}
