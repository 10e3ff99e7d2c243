package io.waybill.e2e.stomp;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.client.ReceivedFrame;
import io.waybill.support.client.StompSocket;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StompSubscriptionsIT extends OverStomp {

    private static final String DURABLE = "activemq.subscriptionName:n";

    @Test
    void theReceiptOfASubscribePrecedesTheBacklog() throws Exception {
        StompSocket client = stomp().sendAll(stompQueue, "a");
        client.write(StompSocket.frame("SUBSCRIBE", "", "id:s", "destination:" + stompQueue, "receipt:1"));

        client.next("RECEIPT");
        client.expect("a");
    }

    @Test
    void version10SubscribesWithoutAnIdAndUnsubscribesByDestination() throws Exception {
        StompSocket client = stompVersion("1.0").request("SUBSCRIBE", "destination:" + stompQueue);
        assertThat(client.send(stompQueue, "a").expect("a").headers()).doesNotContainKey("subscription");

        client.request("UNSUBSCRIBE", "destination:" + stompQueue).send(stompQueue, "b");

        stomp().subscribe(stompQueue).expect("b");
    }

    @Test
    void aDurableSubscriptionIsPausedByUnsubscribeAndDeletedByName() throws Exception {
        StompSocket sender = stomp();
        StompSocket client =
                stomp("client-id:" + queue).subscribe(stompTopic, DURABLE).request("UNSUBSCRIBE", "id:s");
        sender.sendAll(stompTopic, "kept");
        client.subscribe(stompTopic, DURABLE, CLIENT).ack(client.expect("kept")).request("UNSUBSCRIBE", "id:s");

        sender.sendAll(stompTopic, "deleted");
        client.request("UNSUBSCRIBE", "id:s", DURABLE).subscribe(stompTopic, DURABLE);
        sender.sendAll(stompTopic, "new");

        client.expect("new");
    }

    @Test
    void aSelectorComparesHeadersWithNumbers() throws Exception {
        StompSocket client = stomp().send(stompQueue, "small", "size:9").send(stompQueue, "large", "size:11");

        client.subscribe(stompQueue, "selector:size > 10").expect("large");
        client.refused("SUBSCRIBE", "id:t", "destination:" + stompQueue, "selector:size >");
    }

    @Test
    void aBrowserShowsTheQueueAndLeavesItAsItWas() throws Exception {
        StompSocket client = stomp().sendAll(stompQueue, "a", "b", "c")
                .subscribe(stompQueue, "browser:true", "activemq.prefetchSize:2");
        client.expect("a", "b", "c");

        assertThat(client.next("MESSAGE").headers())
                .containsEntry("browser", "end")
                .containsEntry("subscription", "s");
        stomp().subscribe(stompQueue).expect("a", "b", "c");
    }

    @Test
    void noLocalLeavesOutTheConnectionsOwnMessages() throws Exception {
        StompSocket client =
                stomp().subscribe(stompTopic, "activemq.noLocal:true").send(stompTopic, "own");
        stomp().send(stompTopic, "other's");

        client.expect("other's");
    }

    @ParameterizedTest
    @ValueSource(strings = {"activemq.exclusive:true", "activemq.priority:5"})
    void anExclusiveOrPreferredSubscriberGetsEverything(String header) throws Exception {
        stomp().subscribe(stompQueue);
        StompSocket favoured = stomp().subscribe(stompQueue, header);

        stomp().sendAll(stompQueue, "a", "b", "c", "d");

        favoured.expect("a", "b", "c", "d");
    }

    @ParameterizedTest
    @ValueSource(strings = {"queue", "topic"})
    void aReplyFindsItsWayToATemporaryDestination(String kind) throws Exception {
        String own = "/temp-" + kind + "/replies";
        StompSocket stranger = stomp().subscribe(own);
        StompSocket asker = stomp().subscribe(own).send(stompQueue, "question", "reply-to:" + own);
        StompSocket answerer = stomp().subscribe(stompQueue);
        String replyTo = answerer.expect("question").header("reply-to");

        answerer.send(replyTo, "answer");

        assertThat(replyTo).startsWith("/remote-temp-" + kind + "/");
        assertThat(asker.expect("answer").header("destination")).isEqualTo(own);
        stranger.expectNothing();
    }

    @Test
    @WaybillOnly("Classic may create the queue again")
    void aTemporaryQueueEndsWithItsConnection() throws Exception {
        stomp().send(stompQueue, "question", "reply-to:/temp-queue/replies").disconnect();
        StompSocket answerer = stomp().subscribe(stompQueue);

        ReceivedFrame error = answerer.refused(
                "SEND", "destination:" + answerer.expect("question").header("reply-to"));

        assertThat(error.text()).contains("does not exist");
    }

    @Test
    void aReplyToWithoutAPrefixArrivesAsItWasWritten() throws Exception {
        ReceivedFrame message = stomp().send(stompQueue, "a", "reply-to:inbox")
                .subscribe(stompQueue)
                .expect("a");

        assertThat(message.header("reply-to")).isEqualTo("inbox");
    }

    @Test
    @WaybillOnly("Classic delivers no group headers")
    void aSubscriberSeesTheGroupHeaders() throws Exception {
        StompSocket client = stomp().send(stompQueue, "a", "JMSXGroupID:g", "JMSXGroupSeq:1");
        client.send(stompQueue, "b", "JMSXGroupID:g", "JMSXGroupSeq:-1", "JMSXGroupFirstForConsumer:true")
                .subscribe(stompQueue);

        assertThat(client.expect("a").headers())
                .containsAllEntriesOf(
                        Map.of("JMSXGroupID", "g", "JMSXGroupSeq", "1", "JMSXGroupFirstForConsumer", "true"));
        assertThat(client.expect("b").headers())
                .containsEntry("JMSXGroupSeq", "-1")
                .doesNotContainKey("JMSXGroupFirstForConsumer");
    }
}
