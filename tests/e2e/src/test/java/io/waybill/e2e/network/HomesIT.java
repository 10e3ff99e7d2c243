package io.waybill.e2e.network;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.waiting.Background;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.Test;

/** Three brokers, of which first two, then all, then another two, then one, then another and at last none are the homes of one queue. */
@WaybillOnly("Classic has no homes")
class HomesIT extends EndToEnd {

    private static final int GROUPS = 30;
    private static final int MAX_UNCONSUMED = 2 * GROUPS;

    private final Map<String, BrokerFixture> brokers = new LinkedHashMap<>();
    private final Map<String, String> networks = new LinkedHashMap<>();
    private final AtomicInteger sent = new AtomicInteger();
    private final Queue<Integer> consumed = new ConcurrentLinkedQueue<>();
    private final AtomicInteger allowance = new AtomicInteger(MAX_UNCONSUMED);
    private volatile boolean sending = true;

    @Test
    void aHomeIsAddedAndAnotherRemovedUnderTrafficAndEveryGroupKeepsItsOrder() throws Exception {
        BrokerFixture east = start("east");
        BrokerFixture west = start("west");
        BrokerFixture north = start("north");
        use(north);
        Session session = connect(north).createSession();
        MessageProducer producer = session.createProducer(session.createQueue("orders"));
        List<String> ids = new ArrayList<>();
        while (sent.get() < GROUPS) {
            ids.add(send(session, producer));
        }
        awaitHomes(
                north,
                all -> all.at("/total/depth").asInt() == GROUPS
                        && all.at("/total/outbox").asInt() == 0);
        assertThat(north.waybill("queues", "orders").run().printed())
                .containsPattern("east +home +[1-9]")
                .containsPattern("west +home +[1-9]")
                .containsPattern("\\(total\\) +- +" + GROUPS + " ");

        reload("[east, west, north]", "north");
        awaitHomes(west, all -> all.path("disagreements").toString().contains("[east, north, west] on north"));
        reload("[east, west, north]", "east", "west");
        while (sent.get() < 2 * GROUPS) {
            ids.add(send(session, producer));
        }
        await("a group to wait for its earlier message")
                .until(
                        () -> north.api()
                                .get("/queues/Waybill.Remote.@homes.orders/messages")
                                .findValuesAsText("reason"),
                        reasons -> !reasons.isEmpty() && reasons.stream().allMatch("group-moving"::equals));
        assertThat(west.waybill("queues", "orders").run().printed()).contains("A handover is under way");

        consumeAt(north);
        await("the backlog to be consumed").until(() -> consumed.size() == sent.get());
        JsonNode events = await("the whole way of a message")
                .until(
                        () -> west.api().get("/messages?id=" + ids.get(0)).at("/messages/0"),
                        found -> found.path("state").asText().equals("consumed"))
                .path("events");
        assertThat(events.findValuesAsText("event"))
                .containsExactly("sent", "forwarded", "received", "forwarded", "received", "delivered", "acknowledged");

        consumeAt(west);
        Background traffic = Background.run(() -> {
            while (sending) {
                send(session, producer);
                if (sent.get() - consumed.size() >= allowance.get()) {
                    await("the consumers").until(() -> sent.get() - consumed.size() < allowance.get());
                }
            }
        });
        changeUnderTraffic("[east, west]", all -> all.path("handover").isEmpty());
        changeUnderTraffic("[east, west, north]", all -> all.path("handover").isEmpty());
        changeUnderTraffic(
                "[west, north]", all -> all.at("/brokers/2/role").asText().equals("unused"));
        east.kill();
        reload("west", "north", "west");
        awaitNoHandover(north, west);
        replaceBehindABacklog("west", "north");
        reload("west", "north", "west");
        awaitNoHandover(north, west);
        replaceBehindABacklog("west", "none");
        awaitMoreTraffic();
        sending = false;
        traffic.join();

        await("all to be consumed").until(() -> consumed.size() >= sent.get());
        for (int group = 0; group < GROUPS; group++) {
            int first = group;
            assertThat(consumed.stream()
                            .filter(number -> number % GROUPS == first)
                            .toList())
                    .isEqualTo(IntStream.iterate(first, n -> n < sent.get(), n -> n + GROUPS)
                            .boxed()
                            .toList());
        }
        assertThat(east.log() + west.log() + north.log()).doesNotContain("ERROR");
    }

    private void changeUnderTraffic(String homes, Predicate<JsonNode> done) throws Exception {
        awaitMoreTraffic();
        reload(homes, "east", "west", "north");
        awaitHomes(brokers.get("north"), all -> all.path("disagreements").isEmpty() && done.test(all));
    }

    /** The former home is paused, so that it has earlier messages of every group. */
    private void replaceBehindABacklog(String former, String homes) throws Exception {
        BrokerFixture north = brokers.get("north");
        awaitMoreTraffic();
        brokers.get(former).api().call("POST", "/queues/orders/pause").json();
        await("a backlog").until(() -> sent.get() - consumed.size() >= MAX_UNCONSUMED);
        reload(homes, "north", "west");
        allowance.addAndGet(GROUPS);
        awaitHomes(
                north,
                all -> all.at("/total/outbox").asInt() >= GROUPS
                        && !all.path("handover").isEmpty());
        brokers.get(former).api().call("POST", "/queues/orders/resume").json();
        allowance.addAndGet(-GROUPS);
        awaitNoHandover(north, brokers.get("west"));
    }

    private static void awaitNoHandover(BrokerFixture... asked) {
        for (BrokerFixture broker : asked) {
            await("the handover to end").until(() -> {
                HttpResponse<String> answer = broker.api().request("GET", "/api/v1/queues/orders/homes");
                return answer.statusCode() == 404
                        || BrokerApi.json(answer.body()).path("handover").isEmpty();
            });
        }
    }

    private void awaitMoreTraffic() {
        int goal = consumed.size() + 2 * MAX_UNCONSUMED;
        await("more traffic").until(() -> consumed.size() >= goal);
    }

    private BrokerFixture start(String name) throws IOException {
        StringBuilder network = new StringBuilder(brokers.isEmpty() ? "" : "network:\n");
        brokers.forEach(
                (peer, broker) -> network.append("  - {name: to-%s, duplex: true, uri: 'static:(tcp://127.0.0.1:%d)'}\n"
                        .formatted(peer, broker.openWirePort())));
        networks.put(name, network.toString());
        brokers.put(name, closeAfterTest(new BrokerFixture()));
        return configure(name, "[east, west]").start();
    }

    private BrokerFixture configure(String name, String homes) throws IOException {
        return brokers.get(name)
                .config("name: " + name + "\ndestinations: [{queue: orders, home: " + homes + "}]\n"
                        + networks.get(name));
    }

    private void reload(String homes, String... names) throws Exception {
        for (String name : names) {
            configure(name, homes).api().call("POST", "/reload").json();
        }
    }

    private static void awaitHomes(BrokerFixture asked, Predicate<JsonNode> condition) {
        await("the homes").until(() -> asked.api().get("/queues/orders/homes"), condition);
    }

    private Connection connect(BrokerFixture broker) throws JMSException {
        Connection connection = closeAfterTest(
                new ActiveMQConnectionFactory("tcp://127.0.0.1:" + broker.openWirePort()).createConnection());
        connection.start();
        return connection;
    }

    private String send(Session session, MessageProducer producer) throws JMSException {
        Message message = session.createMessage();
        message.setStringProperty("JMSXGroupID", "car-" + sent.get() % GROUPS);
        message.setJMSCorrelationID(Integer.toString(sent.get()));
        producer.send(message);
        sent.incrementAndGet();
        return message.getJMSMessageID();
    }

    private void consumeAt(BrokerFixture broker) throws JMSException {
        Session session = connect(broker).createSession();
        MessageConsumer consumer = session.createConsumer(session.createQueue("orders"));
        consumer.setMessageListener(
                message -> consumed.add(Integer.valueOf(((ActiveMQMessage) message).getCorrelationId())));
    }
}
