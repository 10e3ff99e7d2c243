package io.waybill.e2e.stomp;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.ClassBroker;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.Messages;
import io.waybill.support.client.ReceivedFrame;
import io.waybill.support.client.StompSocket;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@WaybillOnly("It needs a waybill.yaml")
class StompPoliciesIT extends OverStomp {

    @RegisterExtension
    static final ClassBroker BROKER = new ClassBroker(broker -> broker.config("""
                listeners: ["tcp://127.0.0.1:0", "stomp://127.0.0.1:0?wireFormat.maxFrameSize=100000"]
                destinations:
                  - queue: orders.car
                    ordering: strict
                    retry: {attempts: 3, delay: 1s, multiplier: 1, then: dead-letter}
                    dead-letter: orders.failed
                  - queue: strict.>
                    ordering: strict
                    retry: {attempts: 10, delay: 20ms}
                  - queue: slow
                    ordering: strict
                    retry: {attempts: 2, delay: 1h, max-delay: 1h}
                  - queue: doubling
                    retry: {attempts: 6, delay: 50ms, multiplier: 2, then: dead-letter}
                    dead-letter: doubling.failed
                  - queue: hung
                    ack-timeout: 300ms
                  - queue: small, small.>
                    memory-limit: 10kb
                  - topic: prices
                    retain: {count: 2}
                """));

    @Test
    void aFailingGroupHoldsUpOnlyItselfEvenWithOneConsumer() throws Exception {
        StompSocket client = stomp();
        for (String car : List.of("Volvo V70", "Volvo C30", "Saab 9-5")) {
            client.send(
                    "/queue/orders.car", car, "persistent:true", "JMSXGroupID:" + car.substring(0, car.indexOf(' ')));
        }
        client.subscribe("/queue/orders.car", INDIVIDUAL, "activemq.prefetchSize:1");

        client.nack(client.expect("Volvo V70"))
                .ack(client.expect("Saab 9-5"))
                .nack(client.expect("Volvo V70"))
                .nack(client.expect("Volvo V70"))
                .ack(client.expect("Volvo C30"));

        ReceivedFrame dead = stomp().subscribe("/queue/orders.failed").expect("Volvo V70");
        assertThat(dead.headers())
                .containsAllEntriesOf(Map.of(
                        "destination",
                        "/queue/orders.failed",
                        "original-destination",
                        "/queue/orders.car",
                        "JMSXGroupID",
                        "Volvo",
                        "originalExpiration",
                        "0",
                        "JMSXDeliveryCount",
                        "1"));
        assertThat(dead.header("dlqDeliveryFailureCause")).contains("3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRejectedMessageComesAgainBeforeTheRestOfItsGroup(boolean persistent) throws Exception {
        String strict = "/queue/strict." + persistent;
        StompSocket client = stomp();
        for (String text : Messages.numbered("A", 5)) {
            client.send(strict, text, "JMSXGroupID:A", "persistent:" + persistent);
        }
        String head = Messages.numbered("A", 1).get(0);

        client.subscribe(strict, INDIVIDUAL).nack(client.expect(head)).nack(client.expect(head));

        for (String text : Messages.numbered("A", 5)) {
            client.ack(client.expect(text));
        }
    }

    @Test
    void otherGroupsFinishWhileOneWaitsForItsRetry() throws Exception {
        StompSocket client = stomp();
        for (String text : List.of("A1", "A2", "A3", "B1", "B2", "B3")) {
            client.send("/queue/slow", text, "JMSXGroupID:" + text.charAt(0));
        }

        client.subscribe("/queue/slow", INDIVIDUAL, "activemq.prefetchSize:10").nack(client.expect("A1"));

        client.ack(client.expect("B1"))
                .ack(client.expect("B2"))
                .ack(client.expect("B3"))
                .expectNothing();
    }

    @Test
    void eachNackDoublesTheDelayUntilTheAttemptsRunOut() throws Exception {
        StompSocket client = stomp().send("/queue/doubling", "a").subscribe("/queue/doubling", INDIVIDUAL);
        ReceivedFrame message = client.expect("a");
        for (int retry = 0; retry < 5; retry++) {
            long rejectedAtMs = System.currentTimeMillis();
            message = client.nack(message).expect("a");

            // The broker reads its clock once for a turn, which may be a little before it reads the NACK.
            assertThat(System.currentTimeMillis() - rejectedAtMs).isGreaterThanOrEqualTo((50L << retry) - 10);
            assertThat(message.header("JMSXDeliveryCount")).isEqualTo("" + (retry + 2));
        }
        client.nack(message);

        stomp().subscribe("/queue/doubling.failed").expect("a");
    }

    @Test
    void aHungSubscriberIsToldWhyItIsDropped() throws Exception {
        StompSocket hung = stomp().sendAll("/queue/hung", "a").subscribe("/queue/hung", CLIENT);
        hung.expect("a");

        assertThat(hung.next("ERROR").text()).startsWith("The broker ends this connection");
        hung.expectClosed();
        stomp().subscribe("/queue/hung").expect("a");
    }

    /** The second message does not fit, while the third would. The client waits for no receipt in between. */
    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true"})
    void commitsAndSendsThatWaitForRoomKeepTheirOrder(boolean secondCommits, boolean thirdCommits) throws Exception {
        String small = "/queue/small." + queue;
        String large = "x".repeat(6000);
        StompSocket sender = stomp().send(small, "1" + large);
        sendUnconfirmed(sender, small, "2" + large, secondCommits);
        sendUnconfirmed(sender, small, "3", thirdCommits);
        sender.send(stompQueue, "another destination is not held up");

        stomp().subscribe(small).expect("1" + large, "2" + large, "3");
    }

    private static void sendUnconfirmed(StompSocket sender, String to, String body, boolean commits)
            throws IOException {
        if (commits) {
            sender.write(StompSocket.frame("BEGIN", "", "transaction:t"));
            sender.write(StompSocket.frame("SEND", body, "destination:" + to, "transaction:t"));
            sender.write(StompSocket.frame("COMMIT", "", "transaction:t"));
        } else {
            sender.write(StompSocket.frame("SEND", body, "destination:" + to));
        }
    }

    @Test
    void aDisconnectWaitsForSendsThatWaitForRoom() throws Exception {
        String body = "x".repeat(4000);
        StompSocket sender = stomp();
        for (int i = 0; i < 10; i++) {
            sender.write(StompSocket.frame("SEND", i + body, "destination:/queue/small", "receipt:" + i));
        }
        sender.write(StompSocket.frame("DISCONNECT", "", "receipt:10"));

        StompSocket receiver = stomp().subscribe("/queue/small");

        for (int i = 0; i < 10; i++) {
            receiver.expect(i + body);
            assertThat(sender.next("RECEIPT").header("receipt-id")).isEqualTo("" + i);
        }
        assertThat(sender.next("RECEIPT").header("receipt-id")).isEqualTo("10");
        sender.expectClosed();
    }

    @Test
    void aRetroactiveSubscriberGetsTheRecentMessagesFirst() throws Exception {
        StompSocket sender = stomp().sendAll("/topic/prices", "1", "2", "3");

        StompSocket client = stomp().subscribe("/topic/prices", "activemq.retroactive:true");
        sender.sendAll("/topic/prices", "4");

        client.expect("2", "3", "4");
    }

    @Test
    void aBodyWithoutAContentLengthIsHeldToTheListenersLimitToo() throws Exception {
        StompSocket client = stomp().send(stompQueue, "x".repeat(100_000));

        client.write(StompSocket.frame("SEND", "x".repeat(100_001), "destination:" + stompQueue, "receipt:big"));

        assertThat(client.next("ERROR").headers()).containsEntry("receipt-id", "big");
        client.expectClosed();
    }

    @Test
    void aBodyThatInflatesPastTheLimitIsDeadLetteredAndNotPassedOffAsEmpty() throws Exception {
        client().options("jms.useCompression=true").connect().sender(queue).send("x".repeat(200_000), "next");

        StompSocket client = stomp().subscribe(stompQueue);

        assertThat(client.next("ERROR").text()).contains("inflates to more than 100000 bytes");
        client.expect("next");
        assertThat(awaitDeadLetters(queue, 1)).hasSize(1);
    }
}
