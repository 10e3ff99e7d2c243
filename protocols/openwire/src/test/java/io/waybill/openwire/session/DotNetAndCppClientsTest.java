package io.waybill.openwire.session;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.RetryPolicy;
import io.waybill.core.policy.RoutePolicy;
import io.waybill.transport.MemoryBroker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.TransactionId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The frames that Apache.NMS.ActiveMQ (wire version 10) and ActiveMQ-CPP (11) send after a reconnect, as their source
 * has them. Both spell a message's id from its producer and sequence, and filter duplicates by those.
 */
@ParameterizedClass
@ValueSource(ints = {10, 11})
class DotNetAndCppClientsTest {

    private static final String PLAIN = "plain";
    private static final String STRICT = "strict";

    private static final DestinationPolicy PARKS_AT_THE_FIRST_FAILURE = new DestinationPolicy(
            LimitPolicy.DEFAULT,
            new DispatchPolicy(Ordering.STRICT, false, false),
            new FailurePolicy(
                    new RetryPolicy(1, 1, 1, 1, RetryPolicy.Exhausted.PARK),
                    UNLIMITED,
                    false,
                    DeadLetterPolicy.DEFAULT),
            RoutePolicy.DEFAULT,
            null,
            UNLIMITED,
            UNLIMITED);

    private final MemoryBroker broker = OpenWireBroker.start(
            queue -> queue.name().equals(STRICT) ? PARKS_AT_THE_FIRST_FAILURE : DestinationPolicy.DEFAULT);
    private final ScriptedClient client;

    DotNetAndCppClientsTest(int version) throws IOException {
        client = new ScriptedClient(broker.address(), version, "client");
    }

    @AfterEach
    void stop() throws IOException {
        client.close();
        broker.close();
    }

    @Test
    void aRejectedDuplicateIsNoAttemptAndComesAgainPastTheFilter() throws IOException {
        MessageId a1 = client.send(1, 1, STRICT, "a", null);
        MessageId a2 = client.send(1, 2, STRICT, "a", null);
        client.consume(1, STRICT);
        client.receive();

        restore(STRICT);
        MessageDispatch duplicate = client.receive();
        assertThat(id(duplicate)).isEqualTo(a1);
        poison(duplicate, "Suppressing duplicate delivery on connection, consumer " + duplicate.getConsumerId());

        MessageDispatch again = client.receive();
        assertThat(id(again)).isNotEqualTo(a1).hasToString(a1.toString());
        assertThat(again.getRedeliveryCounter()).isOne();
        client.acknowledge(again, again, 1, null);
        assertThat(id(client.receive())).isEqualTo(a2);
    }

    @ParameterizedTest
    @ValueSource(strings = {STRICT, PLAIN + "," + STRICT})
    void aConsumerThatWouldKeepItsAcknowledgementsFromAStrictQueueIsToldSo(String queues) throws IOException {
        var info = new ConsumerInfo(new ConsumerId(new SessionId(client.connection, 1), 1));
        info.setDestination(new ActiveMQQueue(queues));
        info.setPrefetchSize(1000);
        info.setOptimizedAcknowledge(true);

        assertThat(client.request(info))
                .isInstanceOfSatisfying(
                        ExceptionResponse.class,
                        refusal -> assertThat(refusal.getException())
                                .hasMessageContaining("Switch optimizeAcknowledge off"));

        info.setDestination(new ActiveMQQueue(PLAIN));
        client.ask(info);
    }

    @Test
    void aStickyGroupWaitsUntilItsRedeliveryIsTaken() throws IOException {
        List<MessageId> sent = new ArrayList<>();
        for (int sequence = 1; sequence <= 4; sequence++) {
            sent.add(client.send(1, sequence, PLAIN, "a", null));
        }
        MessageId b1 = client.send(1, 5, PLAIN, "b", null);
        client.consume(1, PLAIN);
        client.receive(5);
        restore(PLAIN);

        List<MessageDispatch> heads = client.receive(2);
        assertThat(heads).map(DotNetAndCppClientsTest::id).containsExactly(sent.get(0), b1);
        poison(heads.get(0), "Suppressing duplicate delivery on connection");
        List<MessageDispatch> next = client.receive(2);
        assertThat(id(next.get(0)))
                .isNotEqualTo(sent.get(0))
                .hasToString(sent.get(0).toString());
        assertThat(id(next.get(1))).isEqualTo(sent.get(1));
        client.acknowledge(next.get(0), next.get(1), 2, null);

        assertThat(client.receive(2)).map(DotNetAndCppClientsTest::id).isEqualTo(sent.subList(2, 4));
    }

    @Test
    void aGroupStartsAgainWhenABusyListenerRejectsItsRedeliveryLate() throws IOException {
        List<String> sent = new ArrayList<>();
        for (int sequence = 1; sequence <= 3; sequence++) {
            sent.add(client.send(1, sequence, PLAIN, "a", null).toString());
        }
        client.consume(1, PLAIN);
        client.receive(3);
        restore(PLAIN);
        MessageDispatch seenBefore = client.receive();
        broker.skip(10_001);
        List<MessageDispatch> successors = client.receive(2);

        poison(seenBefore, "Suppressing duplicate delivery on connection");
        client.awaitClosed();
        restore(PLAIN);

        // The filter knows all three by now, and must not get a chance to reject them.
        List<MessageDispatch> again = client.receive(3);
        assertThat(again).map(dispatch -> id(dispatch).toString()).isEqualTo(sent);
        assertThat(again)
                .map(DotNetAndCppClientsTest::id)
                .doesNotContain(id(seenBefore), id(successors.get(0)), id(successors.get(1)));
    }

    @Test
    void aDeadLetterAndARedrivenMessageKeepTheirId() throws IOException {
        MessageId sent = client.send(1, 1, PLAIN, null, null);
        client.consume(1, PLAIN);
        poison(client.receive(), "Exceeded RedeliveryPolicy limit: 6");
        client.consume(2, "ActiveMQ.DLQ");
        assertThat(id(client.receive())).isEqualTo(sent);

        restore(PLAIN);
        assertThat(broker.redrive(DeadLetterPolicy.DEFAULT.queue())).isOne();

        assertThat(id(client.receive())).isEqualTo(sent);
    }

    @Test
    void aRangeOfOldCopiesDoesNotSettleAMessageThatLiesUnseenBetweenThem() throws IOException {
        List<MessageDispatch> held = holdAfterReconnecting(3);
        TransactionId transaction = client.begin(1);
        swallow(held.get(0), held.get(2));

        client.acknowledge(held.get(0), held.get(2), 2, transaction);

        assertRefusedAndAllComeAgain(transaction, 3);
    }

    @Test
    void norDoesOneWhoseCountHappensToAgree() throws IOException {
        List<MessageDispatch> held = holdAfterReconnecting(4);
        TransactionId transaction = client.begin(1);
        // The application had them as 1, 4, 3.
        swallow(held.get(0), held.get(2), held.get(3));

        client.acknowledge(held.get(0), held.get(2), 3, transaction);

        assertRefusedAndAllComeAgain(transaction, 4);
    }

    @Test
    void aTransactionWhoseMessagesComeAgainInTheirOldOrderCommits() throws IOException {
        List<MessageDispatch> held = holdAfterReconnecting(4);
        TransactionId transaction = client.begin(1);
        swallow(held.get(0), held.get(1));

        client.acknowledge(held.get(0), held.get(2), 3, transaction);

        assertThat(client.commit(transaction)).isTrue();
        restore(PLAIN);
        assertThat(id(client.receive())).isEqualTo(id(held.get(3)));
    }

    private List<MessageDispatch> holdAfterReconnecting(int count) throws IOException {
        for (int sequence = 1; sequence <= count; sequence++) {
            client.send(1, sequence, PLAIN, null, null);
        }
        client.consume(1, PLAIN);
        client.receive(count);
        restore(PLAIN);
        return client.receive(count);
    }

    private void assertRefusedAndAllComeAgain(TransactionId transaction, int count) throws IOException {
        assertThat(client.commit(transaction)).isFalse();
        client.awaitClosed();
        restore(PLAIN);
        assertThat(client.receive(count))
                .map(dispatch -> id(dispatch).getProducerSequenceId())
                .startsWith(1L)
                .isSorted()
                .doesNotHaveDuplicates();
    }

    private void restore(String queue) throws IOException {
        client.reconnect();
        client.consume(1, queue);
    }

    /** What the client says of a redelivery that its open transaction already has. */
    private void swallow(MessageDispatch... dispatches) throws IOException {
        for (MessageDispatch dispatch : dispatches) {
            client.tell(new MessageAck(dispatch, MessageAck.DELIVERED_ACK_TYPE, 1));
        }
    }

    private void poison(MessageDispatch dispatch, String text) throws IOException {
        var ack = new MessageAck(dispatch, MessageAck.POISON_ACK_TYPE, 1);
        ack.setFirstMessageId(id(dispatch));
        ack.setPoisonCause(new jakarta.jms.JMSException(text));
        client.tellWithJavaxNames(ack);
    }

    private static MessageId id(MessageDispatch dispatch) {
        return dispatch.getMessage().getMessageId();
    }
}
