package io.waybill.e2e.budgets;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.waiting.Background;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/**
 * Messages, groups, retries and deliveries pass their budgets while a healthy client works, and the broker then starts
 * again with the same heap. In {@code large-budgets} there are more than the heap could hold without the budgets.
 */
class BacklogBudgetsIT extends OnSmallHeap {

    private static final int BATCH = 1000;
    private static final String LONG_NAME = ("," + "x".repeat(1000)).repeat(60);

    /** A longer one closes its connection. */
    private static final String LONG_ID = "x".repeat(950);

    @Test
    void aGroupForEachMessage() throws Exception {
        int count = FULL ? 2_000_000 : 20_000;
        besideAHealthyClient(() -> {
            sendMany("orders", count, number -> "order-" + number);
            TextReceiver receiver = client().transacted().consume("orders");
            for (int taken = 0; taken < count - BATCH; taken += BATCH) {
                receiver.next(BATCH);
                receiver.commit();
            }
            receiver.disconnect();
            sendMany("orders", FULL ? count : BATCH, number -> "next-" + number);
        });

        restart();
        assertThat(figure("/queues/orders", "depth")).isEqualTo(BATCH + (FULL ? count : BATCH));
        assertThat(consume("orders").next().getStringProperty("JMSXGroupID")).isEqualTo("order-" + (count - BATCH));
    }

    @Test
    void slowSubscribersWithTheDefaultPrefetch() throws Exception {
        int count = FULL ? 33_000 : 1_500;
        List<TextReceiver> slow = new ArrayList<>();
        besideAHealthyClient(() -> {
            for (int number = 0; number < 60; number++) {
                slow.add(consume(topic));
            }
            String last = sendMany(topic, count, number -> null);
            awaitExplanation(last, "its share of what the broker's heap is good for");
            slow.get(0).next(count);
        });

        restart();
    }

    @Test
    void messagesWithoutAGroupInALongBackOff() throws Exception {
        int count = FULL ? 2_000_000 : 10_000;
        besideAHealthyClient(() -> {
            sendMany("retried", count, number -> null);
            failMany(count);
        });

        restart();
        await("all to be loaded").until(() -> figure("/queues/retried", "retrying") == count);
        sender("retried").send("fresh");
        consume("retried").expect("fresh");
    }

    @Test
    void aSelectorThatMatchesManyBlockedGroups() throws Exception {
        int count = FULL ? 1_000_000 : 35_000;
        besideAHealthyClient(() -> {
            sendMany("retried", count, number -> "order-" + number);
            failMany(count);
            selectAll("free");
        });

        restart();
        selectAll("also free");
        expectAHealthyClientToWork();
    }

    private void selectAll(String newGroup) throws Exception {
        client().connect().consume("retried", "JMSPriority = 4");
        awaitExplanation(sendMany("retried", 1, number -> newGroup), "as the broker's heap is good for");
    }

    @Test
    void longIdsAndReplyAddressesOfNonPersistentMessagesAndManyProducers() throws Exception {
        int producers = FULL ? 150_000 : 1_000;
        int requests = FULL ? 10_000 : 1_250;
        besideAHealthyClient(() -> {
            JmsClient client =
                    client().options("jms.connectionIDPrefix=" + LONG_ID).connect();
            for (int number = 0; number < producers; number++) {
                client.sender("ids")
                        .persistent(number % 10 == 0)
                        .send("x")
                        .jms()
                        .close();
            }
            TextSender sender = sender("requests").persistent(false);
            for (int number = 0; number < requests; number++) {
                Message message = sender.text("x");
                message.setJMSReplyTo(client.destination(number + LONG_NAME));
                sender.send(message);
            }
            await("all ids").until(() -> figure("/queues/ids", "depth") == producers);
            await("all requests").until(() -> figure("/queues/requests", "depth") == requests);
        });

        restart();
        assertThat(consume("ids").next(producers / 10).get(0).getJMSMessageID()).contains(LONG_ID);
    }

    @Test
    void aHugeOpenTransactionToManySubscribers() throws Exception {
        int subscribers = FULL ? 1_500 : 50;
        int count = 5_000;
        besideAHealthyClient(() -> {
            subscribeAndLeave(topic, subscribers);
            TextSender sender = client().transacted().connect().sender(topic);
            for (boolean commits : List.of(true, false)) {
                for (int number = 0; number < count; number++) {
                    sender.send("x");
                }
                sender.client().roundTrip();
                if (commits) {
                    sender.commit();
                }
            }
        });

        restart();
        assertThat(figure("/overview", "depth")).isEqualTo((long) subscribers * count);
        client().clientId("away").connect().subscribeDurably(topic, "s0").next(count);
    }

    @Test
    void asManyEntriesAsTheHeapIsGoodFor() throws Exception {
        String refusing = "topic://refusing";
        besideAHealthyClient(() -> {
            subscribeAndLeave(refusing, 200);
            assertThatThrownBy(() -> sendMany(refusing, 200_000, number -> null))
                    .hasStackTraceContaining("heap is good for");
        });
        long held = figure("/overview", "depth");

        restart();
        assertThat(figure("/overview", "depth")).isEqualTo(held);
        client().clientId("away").connect().subscribeDurably(refusing, "s0").next(BATCH);
    }

    private void besideAHealthyClient(Background.Task load) throws Exception {
        CountDownLatch ended = new CountDownLatch(1);
        Background healthy = Background.run(() -> {
            while (!ended.await(300, TimeUnit.MILLISECONDS)) {
                expectAHealthyClientToWork();
            }
            expectAHealthyClientToWork();
        });
        try {
            load.run();
        } finally {
            ended.countDown();
        }
        healthy.join();
    }

    private void restart() throws Exception {
        broker().killAndRestart();
        expectAHealthyClientToWork();
    }

    /** Sends messages of one byte, and returns the id of the last. */
    private String sendMany(String destination, int count, IntFunction<String> group) throws JMSException {
        try (JmsClient client = client().transacted().connect()) {
            TextSender sender = client.sender(destination);
            Message message = null;
            for (int number = 0; number < count; number++) {
                String name = group.apply(number);
                message = name == null ? sender.text("x") : sender.grouped(name, "x");
                sender.send(message);
                if ((number + 1) % BATCH == 0) {
                    sender.commit();
                }
            }
            sender.commit();
            return message.getJMSMessageID();
        }
    }

    private void failMany(int count) throws Exception {
        TextReceiver failing = client().transacted().maximumRedeliveries(0).consume("retried");
        for (int failed = 0; failed < count; failed += BATCH) {
            failing.next(BATCH);
            failing.rollback();
        }
        await("all to be in their back-off").until(() -> figure("/queues/retried", "retrying") == count);
        failing.disconnect();
    }

    private void subscribeAndLeave(String destination, int subscribers) throws JMSException {
        try (JmsClient client = client().clientId("away").connect()) {
            for (int number = 0; number < subscribers; number++) {
                client.subscribeDurably(destination, "s" + number).jms().close();
            }
        }
    }

    private void awaitExplanation(String id, String words) {
        await(words)
                .untilAsserted(
                        () -> assertThat(broker().api().search("id", id)).anySatisfy(found -> found.says(words)));
    }

    private long figure(String route, String name) throws Exception {
        return broker().api().get(route).path(name).asLong();
    }
}
