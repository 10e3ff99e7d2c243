package io.waybill.compatibility;

import static io.waybill.compatibility.fixture.Messages.deliveryCount;
import static io.waybill.compatibility.fixture.Messages.group;
import static io.waybill.compatibility.fixture.Messages.redelivered;
import static io.waybill.compatibility.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.compatibility.fixture.Background;
import io.waybill.compatibility.fixture.Broker;
import io.waybill.compatibility.fixture.Client;
import io.waybill.compatibility.fixture.ClientVersion;
import io.waybill.compatibility.fixture.EndToEnd;
import io.waybill.compatibility.fixture.Link;
import io.waybill.compatibility.fixture.Messages;
import io.waybill.compatibility.fixture.Receiver;
import io.waybill.compatibility.fixture.Sender;
import io.waybill.compatibility.fixture.WaybillOnly;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What survives the end of the broker's process. The tests take turns on one broker, which each restarts. */
class RestartIT extends EndToEnd {

    @AutoClose
    private static Broker restartable;

    @BeforeAll
    static void createBroker() throws IOException {
        restartable = new Broker().start();
    }

    @BeforeEach
    void useBroker() {
        use(restartable);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aQueueKeepsExactlyItsConfirmedAndUnsettledPersistentMessages(boolean killed) throws Exception {
        Sender sender = sender(queue).send("settled", "a");
        Message detailed = sender.grouped("Volvo", "b");
        detailed.setIntProperty("doors", 5);
        sender.send(detailed).persistent(false).send("non-persistent");
        Sender transacted = client().transacted().connect().sender(queue);
        transacted.send("c").commit();
        transacted.send("uncommitted").client().roundTrip();
        Receiver before = client().transacted().consume(queue);
        before.expect("settled");
        before.commit();
        before.expect("a");

        end(killed);
        broker().start();

        Receiver after = consume(queue);
        Message received = after.expect("a", "b");
        assertThat(received.getJMSMessageID()).isEqualTo(detailed.getJMSMessageID());
        assertThat(group(received)).isEqualTo("Volvo");
        assertThat(received.getObjectProperty("doors")).isEqualTo(5);
        after.expect("c");
        after.expectNothing();
    }

    @Test
    void durableSubscriptionsKeepTheirPlaceAndRemovedOnesStayRemoved() throws Exception {
        Client before = client().clientId(queue).transacted().connect();
        before.subscribeDurably(topic, "removed").jms().close();
        before.session().unsubscribe("removed");
        before.subscribeDurably(topic, "behind").jms().close();
        Receiver ahead = before.subscribeDurably(topic, "ahead");
        sender(topic).send("a", "b");
        ahead.expect("a");
        ahead.commit();

        broker().killAndRestart();

        sender(topic).send("c");
        Client after = client().clientId(queue).connect();
        after.subscribeDurably(topic, "behind").expect("a", "b", "c");
        after.subscribeDurably(topic, "ahead").expect("b", "c");
        assertThatThrownBy(() -> after.session().unsubscribe("removed"))
                .isInstanceOf(InvalidDestinationException.class);
    }

    @Test
    void aMessageThatExpiresWhileTheBrokerIsDownIsDeadLettered() throws Exception {
        Sender sender = sender(queue).timeToLive(Duration.ofSeconds(1));
        Message sent = sender.text("expires");
        sender.send(sent).timeToLive(Duration.ZERO).send("lasts");

        broker().kill();
        await("the expiry").until(() -> System.currentTimeMillis() > sent.getJMSExpiration());
        broker().start();

        client().options("jms.consumerExpiryCheckEnabled=false").consume(queue).expect("lasts");
        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly("expires");
    }

    @Test
    void aResendAfterAKillIsDropped() throws Exception {
        Link link = link();
        Sender sender = client().via(link).failover().connect().sender(queue);
        link.refuseReconnects();
        link.swallowNextReply();
        Background sending = Background.run(() -> sender.send("once", "end"));
        await("the confirmation to be lost").until(() -> link.swallowedReplies() == 1);

        broker().killAndRestart();
        link.restore();

        sending.join();
        consume(queue).expect("once", "end");
    }

    @Test
    void aResendAfterAKillIsDroppedEvenIfTheFirstCopyWasConsumed() throws Exception {
        Link link = link();
        Sender sender = client().via(link).failover().connect().sender(queue);
        link.refuseReconnects();
        link.swallowNextReply();
        Background sending = Background.run(() -> sender.send("once", "end"));
        Receiver before = client().transacted().consume(queue);
        before.expect("once");
        before.commit();

        broker().killAndRestart();
        link.restore();

        sending.join();
        consume(queue).expect("end");
    }

    @Test
    void failoverClientsOfEveryVersionReplayTheirOpenTransactionsAfterAKill() throws Exception {
        Map<Sender, Receiver> pairs = new LinkedHashMap<>();
        for (ClientVersion version : ClientVersion.values()) {
            String own = queue + "." + version;
            Sender sender =
                    client().version(version).failover().transacted().connect().sender(own);
            sender.send("before").client().roundTrip();
            pairs.put(sender, client().version(version).failover().consume(own));
        }

        broker().killAndRestart();

        for (Map.Entry<Sender, Receiver> pair : pairs.entrySet()) {
            pair.getKey().send("after").commit();
            pair.getValue().expect("before", "after");
        }
    }

    @Test
    @WaybillOnly("Classic returns the message unmarked, and forgets its count")
    void aMessageInHandAtAKillReturnsMarkedAndKeepsItsCount() throws Exception {
        String retried = queue + ".retried";
        sender(queue).send("in hand");
        client().clientAck().consume(queue).expect("in hand");
        sender(retried).send("failed thrice");
        Receiver failing = client().transacted().consume(retried);
        for (int attempt = 1; attempt <= 3; attempt++) {
            failing.expect("failed thrice");
            failing.rollback();
        }
        failing.disconnect();
        sender(queue).send("confirmed once all of that is on disk");

        broker().killAndRestart();

        Message inHand = consume(queue).expect("in hand");
        assertThat(redelivered(inHand)).isTrue();
        assertThat(deliveryCount(inHand)).isEqualTo(2);
        assertThat(deliveryCount(consume(retried).expect("failed thrice"))).isGreaterThanOrEqualTo(4);
    }

    @Test
    void aBacklogThatNobodyWasSentIsNotMarkedAfterACleanStop() throws Exception {
        sender(queue).send("untouched");

        broker().stop();
        broker().start();

        assertThat(redelivered(consume(queue).expect("untouched"))).isFalse();
    }

    private void end(boolean killed) {
        if (killed) {
            broker().kill();
        } else {
            broker().stop();
        }
    }
}
