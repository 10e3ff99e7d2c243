package io.waybill.e2e.destinations;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.advisory.DestinationSource;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Forwarding, priority, idle removal and the pending limit. ClassicMain has the same settings. */
class DestinationPolicyIT extends EndToEnd {
    private static final String CONFIG = """
            composites:
              - queue: orders
                to: [orders.all, topic://orders.seen, {queue: orders.big, selector: "amount > 100"}]
              - {queue: tapped, forward-only: false, to: [tapped.copy]}
              - {topic: news, to: [news.archive]}
            destinations:
              - {queue: prioritized.>, prioritized: true}
              - {queue: idle.>, remove-idle-after: 300ms}
              - {queue: kept.>, dead-letter: {suffix: .dead, expires-after: 1h}}
              - {topic: limited.>, pending-limit: 5}
            """;

    @RegisterExtension
    final BeforeEachCallback useConfiguredBroker = test -> {
        if (!BrokerFixture.isClassic()) {
            use(test.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .computeIfAbsent(DestinationPolicyIT.class, key -> startBroker(), BrokerFixture.class));
        }
    };

    @Test
    void aCompositeQueueForwardsToEachTargetWhoseSelectorMatchesAndKeepsNothing() throws Exception {
        TextReceiver seen = consume("topic://orders.seen");
        TextSender sender = sender("orders");
        for (int amount : new int[] {50, 500}) {
            Message order = sender.text("for " + amount);
            order.setIntProperty("amount", amount);
            sender.send(order);
        }

        seen.expect("for 50", "for 500");
        consume("orders.all").expect("for 50", "for 500");
        var big = (ActiveMQMessage) consume("orders.big").expect("for 500");
        assertThat(big.getJMSDestination()).hasToString("queue://orders.big");
        consume("orders").expectNothing();
    }

    @Test
    void withoutForwardOnlyTheQueueKeepsItsOwnCopy() throws Exception {
        sender("tapped").send("a");

        consume("tapped").expect("a");
        consume("tapped.copy").expect("a");
    }

    @Test
    void aCompositeTopicForwardsInItsSendersTransaction() throws Exception {
        TextSender sender = client().transacted().connect().sender("topic://news");

        sender.send("rolled back").rollback();
        sender.send("committed").commit();

        consume("news.archive").expect("committed");
    }

    @Test
    void aPrioritizedQueueGivesTheHighestFirstAndEqualsInOrder() throws Exception {
        sendWithPriorities("prioritized." + queue, null, "1a", "9a", "4a", "9b", "1b");

        consume("prioritized." + queue).expect("9a", "9b", "4a", "1a", "1b");
    }

    @Test
    void anyOtherQueueIgnoresPriority() throws Exception {
        sendWithPriorities(queue, null, "1a", "9a", "4a");

        assertThat(consume(queue).expect("1a", "9a", "4a").getJMSPriority()).isEqualTo(4);
    }

    @Test
    @WaybillOnly("Classic reorders a group by priority")
    void priorityNeverReordersAGroup() throws Exception {
        sendWithPriorities("prioritized." + queue, "A", "1a", "9a", "2a");
        sendWithPriorities("prioritized." + queue, "B", "5b");

        consume("prioritized." + queue).expect("5b", "1a", "9a", "2a");
    }

    @Test
    @WaybillOnly("ClassicMain has no such policy")
    void aDeadLetterExpiresWhenItsPolicySaysAndRemembersWhenItFirstDid() throws Exception {
        TextSender sender = sender("kept." + queue).timeToLive(Duration.ofMillis(1));
        Message sent = sender.text("a");
        sender.send(sent);

        Message dead = consume("kept." + queue + ".dead").expect("a");

        long hourMs = Duration.ofHours(1).toMillis();
        assertThat(dead.getJMSExpiration())
                .isBetween(sent.getJMSExpiration() + hourMs, System.currentTimeMillis() + hourMs);
        assertThat(dead.getLongProperty("originalExpiration")).isEqualTo(sent.getJMSExpiration());
    }

    @Test
    void anIdleQueueIsRemovedButNotOneWithAMessageOrAConsumer() throws Exception {
        String prefix = "idle." + queue;
        TextSender full = sender(prefix + ".full").send("a");
        full.client().close();
        consume(prefix + ".read");
        TextReceiver leaving = consume(prefix + ".unused");
        DestinationSource source = ((ActiveMQConnection) client().connect().connection()).getDestinationSource();
        var unused = new ActiveMQQueue(prefix + ".unused");
        await("the queue to be known").until(() -> source.getQueues().contains(unused));

        leaving.disconnect();

        await("the queue to go").until(() -> !source.getQueues().contains(unused));
        assertThat(source.getQueues())
                .contains(new ActiveMQQueue(prefix + ".full"), new ActiveMQQueue(prefix + ".read"));
        consume(prefix + ".full").expect("a");
    }

    @Test
    void aSlowSubscriberLosesItsOldestWaitingMessagesAndNobodyElseDoes() throws Exception {
        String limited = "topic://limited." + queue;
        TextReceiver slow = client().prefetch(2).consume(limited);
        TextReceiver fast = consume(limited);
        TextSender sender = sender(limited).send("held1", "held2");
        slow.awaitPrefetched(2);

        for (String text : numbered("m", 20)) {
            sender.send(text);
            if (text.equals("m1")) {
                fast.expect("held1", "held2");
            }
            fast.expect(text);
        }

        slow.expect("held1", "held2", "m16", "m17", "m18", "m19", "m20");
    }

    /** Each text starts with its priority. */
    private void sendWithPriorities(String destination, String group, String... texts) throws JMSException {
        TextSender sender = sender(destination);
        for (String text : texts) {
            sender.jms().setPriority(text.charAt(0) - '0');
            sender.send(group == null ? sender.text(text) : sender.grouped(group, text));
        }
    }

    private static BrokerFixture startBroker() {
        try {
            return new BrokerFixture().config(CONFIG).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
