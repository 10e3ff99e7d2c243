package io.waybill.e2e.failover;

import static io.waybill.support.client.Messages.deliveryCount;
import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.redelivered;
import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.ClassBroker;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.activemq.ActiveMQSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A {@code failover:} consumer, with its duplicate filter on, loses its link at the worst moments. */
@WaybillOnly("Configured in waybill.yaml; Classic dead-letters what the client's filter rejects")
class ReconnectIT extends EndToEnd {

    private static final String CONFIG = """
            destinations:
              - {queue: strict.>, ordering: strict, retry: {attempts: 3, delay: 100ms}}
              - {queue: once.>, ordering: strict, retry: {attempts: 1, then: dead-letter}}
              - {queue: "Consumer.*.VirtualTopic.>", dead-letter: twins}
            """;

    /** The clients that can be given a fresh id without the application seeing it. */
    @ParameterizedTest
    @EnumSource(names = {"V6_3_3", "V5_15_12"})
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    @interface WithCurrentClients {}

    @RegisterExtension
    static final ClassBroker BROKER = new ClassBroker(broker -> broker.config(CONFIG));

    private final String strict = "strict." + queue;
    private LinkProxy link;

    @BeforeEach
    void openLink() throws IOException {
        link = link();
    }

    @WithEveryClient
    void aMessageThatAnotherConsumerHeldIsNotSettledUnseen(ClientVersion version) throws Exception {
        TextReceiver first = failover(version).transacted().consume(queue);
        client().via(link).transacted().consume(queue);
        sender(queue).send("1", "2", "3");
        first.expect("1", "3");

        link.refuseReconnects();
        link.cut();
        awaitConsumersGone(queue, 3);
        link.restore();
        letRedeliveriesArrive(first);

        assertThat(commitInBatches(first, List.of("1", "3"), 2, 3)).containsExactlyInAnyOrder("1", "2", "3");
        assertNothingLeft(first, queue);
    }

    @WithEveryClient
    void strictGroupsFlowInOrderWhenTheyComeAgainInAnotherOrder(ClientVersion version) throws Exception {
        TextSender sender = sender(strict).sendInGroup("a", "a1", "a2");
        TextReceiver receiver = holdingBeforeA2(version, sender, "b", "c", "d");

        link.cut();
        letRedeliveriesArrive(receiver);

        List<String> committed = commitInBatches(receiver, List.of("b1", "c1", "d1", "a2"), 4, 8);
        assertThat(committed).containsExactlyInAnyOrder("a2", "a3", "b1", "b2", "c1", "c2", "d1", "d2");
        for (String group : List.of("a", "b", "c", "d")) {
            assertThat(committed).filteredOn(text -> text.startsWith(group)).isSorted();
        }
        assertNothingLeft(receiver, strict);
    }

    @WithEveryClient
    void aCommitNeverTakesEffectInPart(ClientVersion version) throws Exception {
        TextSender sender = sender(strict).sendInGroup("a", "a1", "a2");
        TextReceiver receiver = holdingBeforeA2(version, sender, "b");
        sender.sendInGroup("c", "c1");
        receiver.expect("c1");

        link.cut();
        letRedeliveriesArrive(receiver);

        assertThat(commitInBatches(receiver, List.of("b1", "a2", "c1"), 3, 5))
                .containsExactlyInAnyOrder("a2", "a3", "b1", "b2", "c1");
        assertNothingLeft(receiver, strict);
    }

    @WithEveryClient
    void anUnacknowledgedMessageComesAgainBeforeTheNextOfItsGroup(ClientVersion version) throws Exception {
        sender(strict).sendInGroup("a", "a1", "a2");
        TextReceiver receiver = failover(version).individualAck().consume(strict);
        String id = receiver.expect("a1").getJMSMessageID();

        reconnect(receiver);

        Message again = receiver.expect("a1");
        assertThat(redelivered(again)).isTrue();
        if (version != ClientVersion.V5_8_0) {
            assertThat(again.getJMSMessageID()).isEqualTo(id);
        }
        again.acknowledge();
        receiver.expect("a2").acknowledge();
        assertNothingLeft(receiver, strict);
    }

    @WithCurrentClients
    void aMessageWhoseListenerThrowsDuringACutComesAgain(ClientVersion version) throws Exception {
        sender(strict).sendInGroup("a", "a1", "a2");
        TextReceiver receiver = failover(version).consume(strict);
        var began = new CompletableFuture<Void>();
        var wasCut = new CompletableFuture<Void>();
        List<String> processed = new CopyOnWriteArrayList<>();
        receiver.jms().setMessageListener(message -> {
            if (began.complete(null)) {
                wasCut.join();
                throw new IllegalStateException("fails once");
            }
            processed.add(text(message));
        });
        began.join();

        reconnect(receiver);
        wasCut.complete(null);

        await("both").untilAsserted(() -> assertThat(processed).containsExactly("a1", "a2"));
        assertNothingLeft(receiver, strict);
    }

    @WithEveryClient
    void twoDeadLettersWithOneIdBothArrive(ClientVersion version) throws Exception {
        String topic = "VirtualTopic." + queue;
        List<TextReceiver> failing = new ArrayList<>();
        for (String name : List.of("Consumer.A.", "Consumer.B.")) {
            failing.add(client().maximumRedeliveries(0).transacted().consume(name + topic));
        }
        sender("topic://" + topic).send("twin");
        for (TextReceiver receiver : failing) {
            receiver.expect("twin");
            receiver.rollback();
        }

        TextReceiver drain = failover(version).transacted().consume("twins");

        String id = drain.expect("twin").getJMSMessageID();
        String other = drain.expect("twin").getJMSMessageID();
        drain.commit();
        assertThat(other.equals(id)).isEqualTo(version != ClientVersion.V5_8_0);
        assertNothingLeft(drain, "twins");
    }

    @WithEveryClient
    void aSubscriberOfSeveralTopicsGetsEachCopyOfOneSend(ClientVersion version) throws Exception {
        TextReceiver receiver = failover(version).consume(topic + ".*");

        sender(topic + ".a," + topic + ".b").send("copy");

        receiver.expect("copy", "copy");
    }

    @Test
    void whatLayUnreadThroughRestartsAndKillsKeepsItsAttempts() throws Exception {
        BrokerFixture broker = ownBroker().start();
        sender(queue).send(numbered("m", 5));
        TextReceiver receiver = client().failover().transacted().consume(queue);

        for (int restart = 0; restart < 7; restart++) {
            receiver.awaitPrefetched(5);
            if (restart % 2 == 0) {
                broker.stop();
            } else {
                broker.kill();
            }
            receiver.awaitPrefetched(0);
            broker.start();
        }

        assertThat(receiver.next(5)).allMatch(message -> deliveryCount(message) == 2);
        receiver.rollback();
        assertThat(commitInBatches(receiver, List.of(), 5, 5)).isEqualTo(numbered("m", 5));
        assertNothingLeft(receiver, queue);
    }

    @WithCurrentClients
    void cutLinksUseNoAttemptsOfAMessageThatIsHeldAlone(ClientVersion version) throws Exception {
        for (String name : List.of(queue, "once." + queue)) {
            sender(name).sendInGroup("a", "a1");
            TextReceiver receiver = failover(version).clientAck().consume(name);

            for (int cut = 0; cut < 9; cut++) {
                assertThat(deliveryCount(receiver.expect("a1"))).isEqualTo(cut == 0 ? 1 : 2);
                reconnect(receiver);
            }

            receiver.expect("a1").acknowledge();
            assertNothingLeft(receiver, name);
        }
    }

    @WithCurrentClients
    void theRollbackThatAReconnectForcesDeadLettersNothingWithoutClientRetries(ClientVersion version) throws Exception {
        for (String name : List.of(queue, "once." + queue)) {
            sender(name).sendInGroup("a", "a1");
            TextReceiver receiver =
                    failover(version).maximumRedeliveries(0).transacted().consume(name);
            receiver.expect("a1");

            reconnect(receiver);
            receiver.expect("a1");
            assertThatThrownBy(receiver::commit).isInstanceOf(TransactionRolledBackException.class);

            receiver.expect("a1");
            receiver.commit();
            assertNothingLeft(receiver, name);
        }
    }

    @Test
    void aMessageThatReallyFailsAfterAReconnectIsStillGivenUp() throws Exception {
        TextReceiver receiver = failover(ClientVersion.V6_3_3)
                .maximumRedeliveries(0)
                .transacted()
                .consume(queue);
        reconnect(receiver);
        sender(queue).send("bad");

        for (int attempt = 0; attempt < 2; attempt++) {
            receiver.expect("bad");
            receiver.rollback();
        }

        assertThat(awaitDeadLetters(queue, 1)).hasSize(1);
    }

    @Test
    void aMessageThatCrashesFailoverConsumersIsStillGivenUp() throws Exception {
        String once = "once." + queue;
        sender(once).sendInGroup("a", "fatal", "a2");

        for (int crash = 0; crash < 2; crash++) {
            LinkProxy doomed = link();
            client().via(doomed).failover().clientAck().consume(once).expect("fatal");
            doomed.refuseReconnects();
            doomed.cut();
        }

        consume(once).expect("a2");
        assertThat(deadLetters(once)).map(Message::getJMSMessageID).hasSize(1);
    }

    /** The 6.x client keeps what waits for a retry through a reconnect, and then shows it beside the new copy. */
    @WithCurrentClients
    void aCutDuringTheClientsPauseAfterARollbackCommitsEachMessageOnce(ClientVersion version) throws Exception {
        sender(queue).sendInGroup("a", numbered("a", 4));
        TextReceiver receiver = failover(version)
                .options("jms.redeliveryPolicy.initialRedeliveryDelay=1000")
                .transacted()
                .consume(queue);
        receiver.expect("a1", "a2");
        receiver.rollback();

        reconnect(receiver);

        assertThat(commitInBatches(receiver, List.of(), 2, 4)).isEqualTo(numbered("a", 4));
        assertNothingLeft(receiver, queue);
    }

    /** The client asks for no messages until its listeners have returned, and after a second cut forgets to ask. */
    @WithCurrentClients
    void twoCutsWhileAListenerIsBusyDoNotStopItsConsumer(ClientVersion version) throws Exception {
        sender(queue).sendInGroup("a", "a1", "a2");
        TextReceiver receiver = failover(version).consume(queue);
        JmsClient sameConnection = receiver.client().newSession(Session.AUTO_ACKNOWLEDGE);
        var began = new CompletableFuture<Void>();
        var wasCut = new CompletableFuture<Void>();
        List<String> processed = new CopyOnWriteArrayList<>();
        receiver.jms().setMessageListener(message -> {
            began.complete(null);
            wasCut.join();
            processed.add(text(message));
        });
        began.join();

        for (int cut = 0; cut < 2; cut++) {
            link.cut();
            sameConnection.roundTrip();
        }
        wasCut.complete(null);

        await("the group's end").untilAsserted(() -> assertThat(processed).endsWith("a1", "a2"));
    }

    @WithEveryClient
    void aSendWithTooManyPropertiesFailsAndNamesTheLimit(ClientVersion version) throws Exception {
        TextSender sender = failover(version).connect().sender(queue);
        Message message = sender.text("large");
        for (int i = 0; i < 17; i++) {
            message.setStringProperty("p" + i, "x".repeat(1 << 20));
        }

        var sending = CompletableFuture.runAsync(() -> assertThatThrownBy(() -> sender.send(message))
                .isInstanceOf(JMSException.class)
                .hasMessageContaining("properties")
                .hasMessageContaining("the limit is " + (16 << 20)));

        assertThat(sending).succeedsWithin(Timeouts.LIMIT);
        sender.send("small");
        consume(queue).expect("small");
    }

    private ClientBuilder failover(ClientVersion version) {
        return client().via(link).failover().version(version);
    }

    private void reconnect(TextReceiver receiver) throws JMSException {
        link.cut();
        receiver.client().newSession(Session.AUTO_ACKNOWLEDGE).roundTrip();
    }

    /** A client that swallows them gives no sign of it. If it has not yet, the test is only easier to pass. */
    private static void letRedeliveriesArrive(TextReceiver receiver) throws JMSException {
        receiver.client().roundTrip();
        await("redeliveries").pollDelay(Timeouts.QUIET).until(() -> true);
    }

    /** A transaction that holds the head of each of these groups, and then a2, although a2 was sent before them. */
    private TextReceiver holdingBeforeA2(ClientVersion version, TextSender sender, String... groups)
            throws JMSException {
        TextReceiver earlier = client().ackMode(ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE)
                .prefetch(0)
                .consume(strict);
        Message a1 = earlier.expect("a1");
        TextReceiver receiver = failover(version).transacted().consume(strict);
        for (String group : groups) {
            sender.sendInGroup(group, group + "1", group + "2");
            receiver.expect(group + "1");
        }
        sender.sendInGroup("a", "a3");
        a1.acknowledge();
        earlier.disconnect();
        receiver.expect("a2");
        return receiver;
    }

    private void awaitConsumersGone(String name, int messages) throws JMSException {
        TextReceiver witness = client().clientAck().consume(name);
        witness.next(messages);
        witness.disconnect();
    }

    /** Goes on as an application would, from a transaction that has {@code inHand}, and returns what was committed. */
    private static List<String> commitInBatches(TextReceiver receiver, List<String> inHand, int size, int total)
            throws JMSException {
        List<String> committed = new ArrayList<>();
        List<String> batch = new ArrayList<>(inHand);
        for (int failures = 0; committed.size() < total; batch.clear()) {
            while (batch.size() < Math.min(size, total - committed.size())) {
                batch.add(text(receiver.next()));
            }
            try {
                receiver.commit();
                committed.addAll(batch);
            } catch (TransactionRolledBackException e) {
                assertThat(++failures).as("commits that failed").isLessThan(6);
            }
        }
        return committed;
    }

    private void assertNothingLeft(TextReceiver receiver, String name) throws Exception {
        receiver.disconnect();
        TextReceiver witness = consume(name);
        witness.expectNothing();
        witness.disconnect();
        assertThat(deadLetters(name)).isEmpty();
    }
}
