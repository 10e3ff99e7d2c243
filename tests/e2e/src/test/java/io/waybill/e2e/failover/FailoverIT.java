package io.waybill.e2e.failover;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.redelivered;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import io.waybill.support.waiting.Background;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@code failover:} client whose link breaks while the broker stays up. */
class FailoverIT extends EndToEnd {

    private LinkProxy link;

    @BeforeEach
    void openLink() throws IOException {
        link = link();
    }

    @WithEveryClient
    void aSendWhoseConfirmationIsLostIsDeliveredOnce(ClientVersion version) throws Exception {
        TextSender sender = failoverClient().version(version).connect().sender(queue);
        List<String> texts = numbered("m", 30);

        for (String text : texts) {
            link.swallowNextReply();
            sender.send(text);
        }
        sender.send("end");

        assertThat(link.swallowedReplies()).isEqualTo(texts.size());
        TextReceiver receiver = consume(queue);
        receiver.expect(texts);
        receiver.expect("end");
        assertThat(deadLetters(queue)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aResendIsDroppedEvenAfterTheFirstCopyWasConsumed(boolean onQueue) throws Exception {
        String destination = onQueue ? queue : topic;
        JmsClient consumer = client().clientId(queue).connect();
        TextReceiver receiver = onQueue ? consumer.consume(queue) : consumer.subscribeDurably(topic, "prices");
        TextSender sender = failoverClient().connect().sender(destination);
        link.refuseReconnects();
        link.swallowNextReply();
        Background sending = Background.run(() -> sender.send("once", "end"));
        receiver.expect("once");
        consumer.roundTrip();

        link.restore();

        sending.join();
        receiver.expect("end");
    }

    @WithEveryClient
    void anOpenTransactionIsReplayedAndCommitsOnce(ClientVersion version) throws Exception {
        TextSender sender =
                failoverClient().version(version).transacted().connect().sender(queue);
        sender.send("a", "b").client().roundTrip();

        link.cut();
        sender.client().roundTrip();
        sender.send("c").commit();

        sender.send("end").commit();
        consume(queue).expect("a", "b", "c", "end");
    }

    @Test
    void aCommitWhoseConfirmationIsLostIsAppliedButReportedAsRolledBack() throws Exception {
        TextSender sender = failoverClient().transacted().connect().sender(queue);
        sender.send("applied").client().roundTrip();
        link.swallowNextReply();

        assertThatThrownBy(sender::commit).isInstanceOf(TransactionRolledBackException.class);

        sender.send("end").commit();
        consume(queue).expect("applied", "end");
    }

    @Test
    void anAcknowledgementWhileTheLinkIsDownIsDroppedButReportedAsDone() throws Exception {
        sender(queue).send("a");
        Message message = failoverClient().clientAck().consume(queue).expect("a");
        link.refuseReconnects();
        link.cut();
        TextReceiver other = consume(queue);

        message.acknowledge();

        assertThat(redelivered(other.expect("a"))).isTrue();
    }

    @Test
    void whatWaitsInTheClientForARetryIsShownAlthoughAnotherConsumerHasTakenItOver() throws Exception {
        sender(queue).send("a");
        TextReceiver receiver = failoverClient()
                .options("jms.redeliveryPolicy.initialRedeliveryDelay=1000")
                .clientAck()
                .consume(queue);
        receiver.expect("a");
        receiver.client().session().recover();

        link.refuseReconnects();
        link.cut();

        consume(queue).expect("a");
        receiver.expect("a");
    }

    @Test
    void aMessageOfTheOldSocketIsShownUntilTheClientClearsItsBufferButCannotBeCommitted() throws Exception {
        showTheSecondMessageFromTheOldSocket("a", "b", "c");
    }

    @Test
    @WaybillOnly("With nothing else in its buffer the client tries the commit, and Classic confirms it")
    void theLastMessageOfTheOldSocketCannotBeCommittedEither() throws Exception {
        showTheSecondMessageFromTheOldSocket("a", "b");
    }

    @Test
    void theFirstCommitAfterAReconnectFailsIfMessagesWerePrefetched() throws Exception {
        sender(queue).send("a", "b");
        TextReceiver receiver = failoverClient().transacted().consume(queue);
        receiver.awaitPrefetched(2);

        link.refuseReconnects();
        link.cut();
        receiver.awaitPrefetched(0);
        link.restore();
        receiver.expect("a");

        assertThatThrownBy(receiver::commit).isInstanceOf(TransactionRolledBackException.class);
    }

    @WithEveryClient
    void aConsumerCarriesOnAfterReconnecting(ClientVersion version) throws Exception {
        TextReceiver receiver =
                failoverClient().version(version).clientId(queue).consume(queue);
        TextSender sender = sender(queue).send("before");
        receiver.expect("before");
        receiver.client().roundTrip();

        link.cut();
        receiver.client().roundTrip();
        sender.send("after");

        receiver.expect("after");
    }

    @Test
    void aTransactionThatHadReceivedIsRolledBackAndItsMessagesComeAgain() throws Exception {
        sender(queue).send("a", "b");
        TextReceiver receiver = failoverClient().transacted().consume(queue);
        receiver.expect("a", "b");

        link.cut();
        receiver.client().roundTrip();

        assertThatThrownBy(receiver::commit).isInstanceOf(TransactionRolledBackException.class);
        assertThat(redelivered(receiver.expect("a", "b"))).isTrue();
        receiver.commit();
        receiver.disconnect();
        consume(queue).expectNothing();
    }

    @Test
    void aWaitingPullIsAnsweredAfterReconnecting() throws Exception {
        TextReceiver puller = failoverClient().prefetch(0).consume(queue);
        JmsClient sameConnection = puller.client().newSession(Session.AUTO_ACKNOWLEDGE);
        Background receive = Background.run(() -> puller.expect("late"));
        await("the receive to keep waiting").during(Timeouts.QUIET).until(() -> !receive.isDone());

        link.cut();
        sameConnection.sender(queue).send("late");

        receive.join();
    }

    @Test
    void aDurableSubscriberMissesNothingWhileItsLinkIsDown() throws Exception {
        TextReceiver subscriber = failoverClient().clientId(queue).connect().subscribeDurably(topic, "prices");
        link.refuseReconnects();
        link.cut();

        sender(topic).send("a", "b");
        link.restore();

        subscriber.expect("a", "b");
    }

    private void showTheSecondMessageFromTheOldSocket(String... group) throws Exception {
        JmsClient earlierSession = failoverClient().connect();
        TextReceiver receiver =
                earlierSession.newSession(Session.SESSION_TRANSACTED).consume(queue);
        sender(queue).sendInGroup("g", group);
        receiver.awaitPrefetched(group.length);
        receiver.expect(group[0]);
        // One thread clears a connection's buffers, session by session, and it waits for a busy listener.
        CompletableFuture<Void> listenerMayReturn = keepAListenerBusy(earlierSession);

        link.refuseReconnects();
        link.cut();
        TextReceiver successor = client().transacted().consume(queue);
        successor.awaitPrefetched(group.length);
        link.restore();
        receiver.client().roundTrip();
        assertThatThrownBy(receiver::commit).isInstanceOf(TransactionRolledBackException.class);

        assertThat(redelivered(receiver.expect(group[1]))).isFalse();
        listenerMayReturn.complete(null);
        receiver.awaitPrefetched(0);
        assertThatThrownBy(receiver::commit).isInstanceOf(TransactionRolledBackException.class);
        successor.expect(group);
        successor.commit();
    }

    private CompletableFuture<Void> keepAListenerBusy(JmsClient session) throws JMSException {
        AtomicBoolean busy = new AtomicBoolean();
        CompletableFuture<Void> mayReturn = new CompletableFuture<>();
        closeAfterTest(() -> mayReturn.complete(null));
        session.consume(topic).jms().setMessageListener(message -> {
            busy.set(true);
            mayReturn.join();
        });
        sender(topic).send("work");
        await("the listener to be busy").untilTrue(busy);
        return mayReturn;
    }

    private ClientBuilder failoverClient() {
        return client().via(link).failover();
    }
}
