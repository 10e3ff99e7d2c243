package io.waybill.e2e.retry;

import static io.waybill.support.client.Messages.deliveryCount;
import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.ClassBroker;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Retries that the broker schedules, and the order that strict and sticky queues keep meanwhile. */
@WaybillOnly("Configured in waybill.yaml; Classic has no retry that keeps a group's order")
class RetryIT extends EndToEnd {

    private static final String CAUSE = "dlqDeliveryFailureCause";
    private static final String CONFIG = """
            destinations:
              - {queue: plain.>, ordering: strict}
              - {queue: fixed.>, ordering: strict, retry: {attempts: 3, delay: 100ms, then: dead-letter}}
              - {queue: doubling.>, ordering: strict, retry: {attempts: 5, delay: 50ms, multiplier: 2}}
              - {queue: steep.>, ordering: strict, retry: {attempts: 3, delay: 50ms, multiplier: 100, then: dead-letter}}
              - queue: capped.>
                ordering: strict
                retry: {attempts: 4, delay: 50ms, multiplier: 100, max-delay: 200ms}
              - {queue: hour.>, ordering: strict, retry: {attempts: 3, delay: 1h, max-delay: 1h}}
              - {queue: parking.>, ordering: strict, retry: {attempts: 2, delay: 10ms}}
              - queue: own.>
                ordering: strict
                retry: {attempts: 2, delay: 10ms, then: dead-letter}
                dead-letter: failed.own
              - {queue: sticky.>, retry: {attempts: 3, delay: 100ms}}
              - {queue: sticky-hour.>, retry: {attempts: 3, delay: 1h, max-delay: 1h}}
            """;

    @RegisterExtension
    static final ClassBroker BROKER = new ClassBroker(broker -> broker.config(CONFIG));

    @Test
    void aStrictGroupHasOneMessageOutAtATimeAndUngroupedMessagesFlowFreely() throws Exception {
        sender(queue("plain")).sendInGroup("A", "A1", "A2").send("u1", "u2");
        TextReceiver receiver = client().clientAck().consume(queue("plain"));

        Message last = receiver.expect("A1", "u1", "u2");
        receiver.expectNothing();
        last.acknowledge();

        receiver.expect("A2");
    }

    @WithEveryClient
    void aClientThatOptimizesAcknowledgementsDoesNotHangOnAStrictQueue(ClientVersion version) throws Exception {
        sender(queue("plain")).sendInGroup("A", numbered("A", 5));

        client().version(version)
                .options("jms.optimizeAcknowledge=true")
                .consume(queue("plain"))
                .expect(numbered("A", 5));
    }

    @WithEveryClient
    void aRejectedHeadComesAgainAfterItsDelayAndBeforeTheRestOfItsGroup(ClientVersion version) throws Exception {
        sender(queue("fixed")).sendInGroup("A", numbered("A", 5));
        TextReceiver receiver = rejecting().version(version).failover().consume(queue("fixed"));
        receiver.expect("A1");

        assertThat(deliveryCount(rejectAndAwait(receiver, "A1", 100))).isEqualTo(2);
        assertThat(deliveryCount(rejectAndAwait(receiver, "A1", 100))).isEqualTo(3);
        receiver.commit();

        process(receiver, "A2", "A3", "A4", "A5");
        assertThat(deadLetters(queue("fixed"))).isEmpty();
    }

    @Test
    void aListenerThatThrowsIsRetriedToo() throws Exception {
        List<String> seen = new CopyOnWriteArrayList<>();
        client().maximumRedeliveries(0).consume(queue("fixed")).jms().setMessageListener(message -> {
            seen.add(text(message));
            if (text(message).equals("A1")) {
                throw new IllegalArgumentException("no such customer");
            }
        });

        sender(queue("fixed")).sendInGroup("A", "A1", "A2");

        await("A2").until(() -> seen.contains("A2"));
        assertThat(seen).containsExactly("A1", "A1", "A1", "A2");
        assertThat(awaitDeadLetters(queue("fixed"), 1).get(0).getStringProperty(CAUSE))
                .contains("no such customer");
    }

    @Test
    void otherGroupsFinishOnTheSameConsumerWhileOneWaits() throws Exception {
        sender(queue("hour")).sendInGroup("A", "A1", "A2", "A3").sendInGroup("B", "B1", "B2", "B3");
        TextReceiver receiver = rejecting().prefetch(10).consume(queue("hour"));

        reject(receiver, "A1");

        process(receiver, "B1", "B2", "B3");
        receiver.expectNothing();
    }

    @Test
    void theDelayGrowsByItsMultiplier() throws Exception {
        sender(queue("doubling")).sendInGroup("A", "A1");
        TextReceiver receiver = rejecting().consume(queue("doubling"));
        receiver.expect("A1");

        for (long delayMs : List.of(50L, 100L, 200L, 400L)) {
            rejectAndAwait(receiver, "A1", delayMs);
        }
    }

    /** Without the cap, the last delay would be over eight minutes. */
    @Test
    void theDelayStopsGrowingAtItsCap() throws Exception {
        sender(queue("capped")).sendInGroup("A", "A1");
        TextReceiver receiver = rejecting().consume(queue("capped"));
        receiver.expect("A1");

        for (long delayMs : List.of(50L, 200L, 200L)) {
            rejectAndAwait(receiver, "A1", delayMs);
        }
    }

    @Test
    void onlyTheMessageThatAlwaysFailsIsDeadLettered() throws Exception {
        sender(queue("fixed")).sendInGroup("A", "A1", "A2");
        TextReceiver receiver = rejecting().consume(queue("fixed"));

        reject(receiver, "A1", "A1", "A1");

        assertThat(deliveryCount(receiver.expect("A2"))).isEqualTo(1);
        assertThat(awaitDeadLetters(queue("fixed"), 1)).map(Messages::text).containsExactly("A1");
    }

    @Test
    void onlyTheMessageThatAlwaysKillsItsConsumerIsDeadLettered() throws Exception {
        sender(queue("fixed")).sendInGroup("A", "A1", "A2");

        for (int attempt = 1; attempt <= 3; attempt++) {
            LinkProxy link = link();
            assertThat(deliveryCount(
                            rejecting().via(link).consume(queue("fixed")).expect("A1")))
                    .isEqualTo(attempt);
            link.cut();
        }

        assertThat(deliveryCount(consume(queue("fixed")).expect("A2"))).isEqualTo(1);
        assertThat(awaitDeadLetters(queue("fixed"), 1)).map(Messages::text).containsExactly("A1");
    }

    @Test
    void aQueuesOwnDeadLetterQueueGetsTheMessageWithTheCauseAndTheAttempts() throws Exception {
        TextSender sender = sender(queue("own"));
        Message sent = sender.grouped("A", "A1");
        sender.send(sent);

        reject(rejecting().consume(queue("own")), "A1", "A1");

        ActiveMQMessage dead = (ActiveMQMessage) consume("failed.own").expect("A1");
        assertThat(dead.getJMSMessageID()).isEqualTo(sent.getJMSMessageID());
        assertThat(dead.getOriginalDestination()).hasToString("queue://" + queue("own"));
        assertThat(dead.getStringProperty(CAUSE)).contains("2 attempts", "exceeds redelivery policy limit");
    }

    @Test
    void aGroupIsParkedWhenItsAttemptsRunOutButAnUngroupedMessageIsDeadLettered() throws Exception {
        TextSender sender = sender(queue("parking")).sendInGroup("A", "A1", "A2");
        TextReceiver receiver = rejecting().consume(queue("parking"));
        reject(receiver, "A1", "A1");

        sender.send("ungrouped");
        reject(receiver, "ungrouped", "ungrouped");
        sender.sendInGroup("B", "B1");

        process(receiver, "B1");
        receiver.expectNothing();
        assertThat(awaitDeadLetters(queue("parking"), 1)).map(Messages::text).containsExactly("ungrouped");
    }

    @Test
    void withoutARetryPolicyARejectedHeadIsDeadLetteredAtOnce() throws Exception {
        sender(queue("plain")).sendInGroup("A", "A1", "A2");
        TextReceiver receiver = rejecting().consume(queue("plain"));

        reject(receiver, "A1");

        receiver.expect("A2");
        assertThat(awaitDeadLetters(queue("plain"), 1)).map(Messages::text).containsExactly("A1");
    }

    @Test
    void countsScheduleAndParkingSurviveAKill() throws Exception {
        ownBroker().config(CONFIG).start();
        sender(queue("parking")).sendInGroup("P", "P1", "P2");
        TextReceiver parking = rejecting().consume(queue("parking"));
        reject(parking, "P1", "P1");
        parking.disconnect();
        sender(queue("steep")).sendInGroup("A", "A1", "A2");
        TextReceiver before = rejecting().consume(queue("steep"));
        reject(before, "A1");
        before.expect("A1");
        long failedMs = System.currentTimeMillis();
        before.rollback();
        before.client().roundTrip();

        broker().killAndRestart();

        TextReceiver parked = consume(queue("parking"));
        TextReceiver after = rejecting().consume(queue("steep"));
        assertThat(deliveryCount(after.expect("A1"))).isEqualTo(3);
        assertThat(System.currentTimeMillis() - failedMs).isGreaterThanOrEqualTo(5_000);
        after.rollback();
        after.expect("A2");
        assertThat(awaitDeadLetters(queue("steep"), 1)).map(Messages::text).containsExactly("A1");
        parked.expectNothing();
    }

    @Test
    void anUngroupedMessageStepsAsideWhileItWaits() throws Exception {
        sender(queue("sticky-hour")).send("u1", "u2", "u3");
        TextReceiver receiver = rejecting().prefetch(0).consume(queue("sticky-hour"));

        reject(receiver, "u1");

        process(receiver, "u2", "u3");
        receiver.expectNothing();
    }

    @Test
    void aStickyGroupWaitsBehindItsFailedHeadWhichIsDeadLetteredInTheEnd() throws Exception {
        sender(queue("sticky")).persistent(false).sendInGroup("A", "A1", "A2");
        TextReceiver receiver = rejecting().prefetch(0).consume(queue("sticky"));
        receiver.expect("A1");

        rejectAndAwait(receiver, "A1", 100);
        rejectAndAwait(receiver, "A1", 100);
        receiver.rollback();

        receiver.expect("A2");
        assertThat(awaitDeadLetters(queue("sticky"), 1)).map(Messages::text).containsExactly("A1");
    }

    @Test
    void aStickyGroupsPrefetchedMessagesAreNotHeldBack() throws Exception {
        sender(queue("sticky")).sendInGroup("A", "A1", "A2");
        TextReceiver receiver = rejecting().consume(queue("sticky"));
        receiver.awaitPrefetched(2);

        reject(receiver, "A1");

        process(receiver, "A2", "A1");
    }

    @Test
    void aBatchThatKeepsFailingIsTakenApartAndOnlyTheCulpritIsDeadLettered() throws Exception {
        sender(queue("sticky")).send("a", "bad", "c");
        TextReceiver receiver = rejecting().consume(queue("sticky"));
        for (int batch = 1; batch <= 2; batch++) {
            receiver.expect("a", "bad", "c");
            receiver.rollback();
        }

        List<String> processed = new CopyOnWriteArrayList<>();
        await("the batch to be sorted out").until(() -> {
            Message message = receiver.jms().receiveNoWait();
            if (message != null && text(message).equals("bad")) {
                receiver.rollback();
            } else if (message != null) {
                receiver.commit();
                processed.add(text(message));
            }
            return processed.size() == 2 && !deadLetters(queue("sticky")).isEmpty();
        });

        assertThat(processed).containsExactly("a", "c");
        assertThat(deadLetters(queue("sticky"))).map(Messages::text).containsExactly("bad");
    }

    private String queue(String policy) {
        return policy + "." + queue;
    }

    /** A client that leaves retrying to the broker: its first rollback sends the poison ack. */
    private ClientBuilder rejecting() {
        return client().transacted().maximumRedeliveries(0);
    }

    private static void reject(TextReceiver receiver, String... texts) throws JMSException {
        for (String text : texts) {
            receiver.expect(text);
            receiver.rollback();
        }
    }

    private static void process(TextReceiver receiver, String... texts) throws JMSException {
        for (String text : texts) {
            receiver.expect(text);
            receiver.commit();
        }
    }

    /** Rejects the message in hand, and returns its next delivery, which must not come early. */
    private static Message rejectAndAwait(TextReceiver receiver, String text, long delayMs) throws JMSException {
        long failedMs = System.currentTimeMillis();
        receiver.rollback();
        Message again = receiver.expect(text);
        assertThat(System.currentTimeMillis() - failedMs)
                .as("ms until the retry")
                .isGreaterThanOrEqualTo(delayMs);
        return again;
    }
}
