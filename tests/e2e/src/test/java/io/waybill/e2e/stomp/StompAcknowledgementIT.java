package io.waybill.e2e.stomp;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.client.Messages;
import io.waybill.support.client.ReceivedFrame;
import io.waybill.support.client.StompSocket;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The three acknowledgement modes, NACK and transactions. */
class StompAcknowledgementIT extends OverStomp {

    private static final String IN_T = "transaction:t";

    @Test
    void autoSettlesWhatWasSentWhateverThePrefetch() throws Exception {
        StompSocket client =
                stomp().sendAll(stompQueue, "a", "b", "c").subscribe(stompQueue, "activemq.prefetchSize:1");
        client.expect("a", "b", "c");
        client.disconnect();

        stomp().sendAll(stompQueue, "d").subscribe(stompQueue).expect("d");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.0", "1.1", "1.2"})
    void aClientAckSettlesEverythingSoFar(String version) throws Exception {
        StompSocket client =
                stompVersion(version).sendAll(stompQueue, "a", "b", "c").subscribe(stompQueue, CLIENT);
        ReceivedFrame second = client.expect("a", "b");
        client.expect("c");
        client.ack(second).disconnect();

        assertThat(stomp().subscribe(stompQueue).expect("c").header("redelivered"))
                .isEqualTo("true");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.0", "1.1", "1.2"})
    void anIndividualAckSettlesOneMessage(String version) throws Exception {
        StompSocket client =
                stompVersion(version).sendAll(stompQueue, "a", "b", "c").subscribe(stompQueue, INDIVIDUAL);
        client.ack(client.expect("a", "b")).disconnect();

        stomp().subscribe(stompQueue).expect("a", "c");
    }

    @Test
    void prefetchLimitsWhatIsUnacknowledged() throws Exception {
        StompSocket client =
                stomp().sendAll(stompQueue, "a", "b", "c").subscribe(stompQueue, CLIENT, "activemq.prefetchSize:2");
        ReceivedFrame second = client.expect("a", "b");
        client.expectNothing();

        client.ack(second).expect("c");
    }

    @Test
    void oneMessageInTwoSubscriptionsIsAcknowledgedInEach() throws Exception {
        StompSocket client = stompVersion("1.1").subscribe(stompTopic, CLIENT);
        client.request("SUBSCRIBE", "id:t", "destination:" + stompTopic, CLIENT).send(stompTopic, "a");
        ReceivedFrame first = client.expect("a");
        ReceivedFrame second = client.expect("a");

        client.ack(second).refused("ACK", client.naming(second));
        client.ack(first);
    }

    @Test
    void anAckFromAnEarlierConnectionSettlesNothing() throws Exception {
        StompSocket first = stomp().sendAll(stompQueue, "a").subscribe(stompQueue, CLIENT);
        ReceivedFrame stale = first.expect("a");
        first.disconnect();
        StompSocket second = stomp().subscribe(stompQueue, CLIENT);
        ReceivedFrame fresh = second.expect("a");

        second.refused("ACK", second.naming(stale));
        second.ack(fresh);
    }

    @Test
    @WaybillOnly("Classic sends no JMSXDeliveryCount")
    void eachDroppedConnectionCountsAsADelivery() throws Exception {
        stomp().sendAll(stompQueue, "a");
        for (int count = 1; count <= 3; count++) {
            try (StompSocket client = stomp().subscribe(stompQueue, INDIVIDUAL)) {
                assertThat(client.expect("a").header("JMSXDeliveryCount")).isEqualTo("" + count);
            }
        }
    }

    @Test
    void withoutARetryPolicyANackDeadLettersOneMessageAndDropsANonPersistentOne() throws Exception {
        StompSocket client = stomp().send(stompQueue, "volatile")
                .sendAll(stompQueue, "a", "b")
                .subscribe(stompQueue, INDIVIDUAL);
        for (ReceivedFrame message : List.of(client.next("MESSAGE"), client.next("MESSAGE"), client.next("MESSAGE"))) {
            if (!message.text().equals("a")) {
                client.nack(message);
            }
        }
        client.disconnect();

        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("b");
        StompSocket next = stomp().subscribe(stompQueue);
        next.expect("a");
        next.expectNothing();
    }

    @Test
    void sendsInATransactionAppearAtItsCommitAndNeverAfterAnAbort() throws Exception {
        StompSocket receiver = stomp().subscribe(stompQueue);
        StompSocket sender =
                stomp().request("BEGIN", IN_T).send(stompQueue, "aborted", IN_T).request("ABORT", IN_T);
        sender.request("BEGIN", IN_T).send(stompQueue, "a", IN_T).send(stompQueue, "b", IN_T);
        receiver.expectNothing();

        sender.request("COMMIT", IN_T);

        assertThat(receiver.expect("a", "b").headers()).doesNotContainKey("transaction");
    }

    @ParameterizedTest
    @ValueSource(strings = {CLIENT, INDIVIDUAL})
    void aTransactionMayAcknowledgeMoreThanThePrefetch(String mode) throws Exception {
        StompSocket client =
                stomp().sendAll(stompQueue, "a", "b", "c").subscribe(stompQueue, mode, "activemq.prefetchSize:1");
        client.request("BEGIN", IN_T);
        client.ack(client.expect("a"), IN_T).ack(client.expect("b"), IN_T).expect("c");
        client.request("COMMIT", IN_T).disconnect();

        stomp().subscribe(stompQueue).expect("c");
    }

    @Test
    void anAbortedAckIsNotRedeliveredUntilTheSubscriberLeavesAndMayBeRepeated() throws Exception {
        StompSocket client = stomp().sendAll(stompQueue, "a", "b").subscribe(stompQueue, INDIVIDUAL);
        ReceivedFrame first = client.expect("a");
        client.request("BEGIN", IN_T)
                .ack(first, IN_T)
                .ack(client.expect("b"), IN_T)
                .request("ABORT", IN_T);
        client.expectNothing();

        client.ack(first).disconnect();

        stomp().subscribe(stompQueue).expect("b");
    }

    @Test
    @WaybillOnly("Classic does not hold a NACK back until the commit")
    void aNackInATransactionTakesEffectAtTheCommitAndFreesThePrefetchAtOnce() throws Exception {
        StompSocket client =
                stomp().sendAll(stompQueue, "a", "b").subscribe(stompQueue, CLIENT, "activemq.prefetchSize:1");
        ReceivedFrame first = client.expect("a");
        client.request("BEGIN", IN_T).nack(first, IN_T);
        ReceivedFrame second = client.expect("b");
        client.request("ABORT", IN_T).expectNothing();
        assertThat(deadLetters(queue)).isEmpty();

        client.request("BEGIN", IN_T)
                .nack(first, IN_T)
                .ack(second, IN_T)
                .request("COMMIT", IN_T)
                .disconnect();

        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("a");
        stomp().subscribe(stompQueue).expectNothing();
    }

    @ParameterizedTest
    @WaybillOnly("Classic commits the rest")
    @ValueSource(strings = {"expires:soon", "destination:/queue/"})
    void aTransactionOfWhichAFrameWasRefusedDoesNotCommit(String mistake) throws Exception {
        StompSocket client = stomp().sendAll(stompQueue, "held").subscribe(stompQueue, INDIVIDUAL);
        ReceivedFrame held = client.expect("held");
        client.request("BEGIN", IN_T).send(stompQueue, "a", IN_T).nack(held, IN_T);
        client.refused("SEND", mistake, "destination:" + stompQueue, IN_T);

        assertThat(client.refused("COMMIT", IN_T).text()).contains("rolled back");

        client.ack(held).expectNothing();
    }
}
