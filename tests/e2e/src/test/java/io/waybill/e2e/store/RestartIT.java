package io.waybill.e2e.store;

import static io.waybill.support.client.Messages.deliveryCount;
import static io.waybill.support.client.Messages.group;
import static io.waybill.support.client.Messages.redelivered;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.ClassBroker;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import io.waybill.support.waiting.Background;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What survives the end of the broker's process. The tests take turns on one broker, which each restarts. */
class RestartIT extends EndToEnd {

    @RegisterExtension
    static final ClassBroker BROKER = new ClassBroker(broker -> {});

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aQueueKeepsExactlyItsConfirmedAndUnsettledPersistentMessages(boolean killed) throws Exception {
        TextSender sender = sender(queue).send("settled", "a");
        Message detailed = sender.grouped("Volvo", "b");
        detailed.setIntProperty("doors", 5);
        sender.send(detailed).persistent(false).send("non-persistent");
        TextSender transacted = client().transacted().connect().sender(queue);
        transacted.send("c").commit();
        transacted.send("uncommitted").client().roundTrip();
        TextReceiver before = client().transacted().consume(queue);
        before.expect("settled");
        before.commit();
        before.expect("a");

        end(killed);
        broker().start();

        TextReceiver after = consume(queue);
        Message received = after.expect("a", "b");
        assertThat(received.getJMSMessageID()).isEqualTo(detailed.getJMSMessageID());
        assertThat(group(received)).isEqualTo("Volvo");
        assertThat(received.getObjectProperty("doors")).isEqualTo(5);
        after.expect("c");
        after.expectNothing();
    }

    @Test
    void durableSubscriptionsKeepTheirPlaceAndRemovedOnesStayRemoved() throws Exception {
        JmsClient before = client().clientId(queue).transacted().connect();
        before.subscribeDurably(topic, "removed").jms().close();
        before.session().unsubscribe("removed");
        before.subscribeDurably(topic, "behind").jms().close();
        TextReceiver ahead = before.subscribeDurably(topic, "ahead");
        sender(topic).send("a", "b");
        ahead.expect("a");
        ahead.commit();

        broker().killAndRestart();

        sender(topic).send("c");
        JmsClient after = client().clientId(queue).connect();
        after.subscribeDurably(topic, "behind").expect("a", "b", "c");
        after.subscribeDurably(topic, "ahead").expect("b", "c");
        assertThatThrownBy(() -> after.session().unsubscribe("removed"))
                .isInstanceOf(InvalidDestinationException.class);
    }

    @Test
    void aMessageThatExpiresWhileTheBrokerIsDownIsDeadLettered() throws Exception {
        TextSender sender = sender(queue).timeToLive(Duration.ofSeconds(1));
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
        LinkProxy link = link();
        TextSender sender = client().via(link).failover().connect().sender(queue);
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
        LinkProxy link = link();
        TextSender sender = client().via(link).failover().connect().sender(queue);
        link.refuseReconnects();
        link.swallowNextReply();
        Background sending = Background.run(() -> sender.send("once", "end"));
        TextReceiver before = client().transacted().consume(queue);
        before.expect("once");
        before.commit();

        broker().killAndRestart();
        link.restore();

        sending.join();
        consume(queue).expect("end");
    }

    @Test
    void failoverClientsOfEveryVersionReplayTheirOpenTransactionsAfterAKill() throws Exception {
        Map<TextSender, TextReceiver> pairs = new LinkedHashMap<>();
        for (ClientVersion version : ClientVersion.values()) {
            String own = queue + "." + version;
            TextSender sender =
                    client().version(version).failover().transacted().connect().sender(own);
            sender.send("before").client().roundTrip();
            pairs.put(sender, client().version(version).failover().consume(own));
        }

        broker().killAndRestart();

        for (Map.Entry<TextSender, TextReceiver> pair : pairs.entrySet()) {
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
        TextReceiver failing = client().transacted().consume(retried);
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
