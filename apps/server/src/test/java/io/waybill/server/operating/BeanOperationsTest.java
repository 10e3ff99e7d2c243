package io.waybill.server.operating;

import static io.waybill.server.classic.MonitoredFixture.as;
import static io.waybill.server.classic.MonitoredFixture.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.server.classic.MonitoredFixture;
import jakarta.jms.Connection;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The operations of the MBeans, as scripts written for ActiveMQ call them. */
class BeanOperationsTest extends WithOperatedBroker {
    private static final String BROKER = "org.apache.activemq:type=Broker,brokerName=localhost";
    private static final String QUEUE = BROKER + ",destinationType=Queue,destinationName=";

    /** As ActiveMQ declares them. */
    public interface QueueViewMBean {
        void pause();

        void resume();

        boolean isPaused();

        long getQueueSize();

        long getForwardCount();

        CompositeData[] browse();

        void purge(long count);

        int moveMatchingMessagesTo(String selector, String destination, int maximum);
    }

    public interface BrokerViewMBean {
        void addQueue(String name);

        void addTopic(String name);

        void removeQueue(String name);

        void destroyDurableSubscriber(String clientId, String name);
    }

    @Test
    void aPurgeByJolokiaIsAuditedLikeTheApis() throws Exception {
        send("shop.purged", null, "1", "2", "3");

        assertThat(exec("clerk", QUEUE + "shop.purged/purge(long)/1")
                        .get("status")
                        .asInt())
                .isEqualTo(200);
        assertThat(depth("shop.purged")).isEqualTo(2);
        assertThat(exec("clerk", QUEUE + "shop.purged/purge()", "Origin", "http://localhost")
                        .get("value")
                        .isNull())
                .isTrue();

        assertThat(depth("shop.purged")).isZero();
        JsonNode entry = get("audit?limit=1").at("/entries/0");
        assertThat(Stream.of("user", "action", "target", "count", "outcome")
                        .map(field -> entry.get(field).asText()))
                .containsExactly("clerk", "purge", "queue://shop.purged", "2", "done");
        assertThat(entry.get("address").asText()).endsWith("(Jolokia)");
    }

    @Test
    void aPostMovesAndRemovesWhatItsSelectorOrIdNames() throws Exception {
        String last = send("shop.sorted", null, "1", "2", "3", "4", "5");

        JsonNode answers =
                json(broker.call("POST", "/api/jolokia/", """
                [{"type": "exec", "mbean": "%1$s", "operation": "moveMessageTo", "arguments": ["%2$s", "shop.moved"]},
                 {"type": "exec", "mbean": "%1$s", "operation": "removeMessage", "arguments": ["%2$s"]},
                 {"type": "exec", "mbean": "%1$s", "operation": "removeMatchingMessages(java.lang.String)", "arguments": ["order = '2'"]},
                 {"type": "EXEC", "mbean": "%1$s", "operation": "moveMatchingMessagesTo", "arguments": ["", "shop.moved", 2]},
                 {"type": "read", "mbean": "%1$s", "attribute": "QueueSize"}]
                """.formatted(QUEUE + "shop.sorted", last), as("clerk")));

        assertThat(answers.findValuesAsText("value")).containsExactly("true", "false", "1", "2", "1");
        assertThat(texts("queues/shop.moved/messages")).containsExactly("5", "1", "3");
    }

    @Test
    void aScriptBrowsesForTheIdsAndCausesOfDeadLetters() throws Exception {
        String id = send("shop.browsed", "a", "größe");
        send("shop.browsed", "a", "2");
        for (int i = 0; i < 2; i++) {
            call(204, "POST", "queues/shop.browsed/groups/a/dead-letter");
        }

        JsonNode found = exec("boss", QUEUE + "dead.shop.browsed/browse(java.lang.String)/order%3C%3E'2'")
                .get("value");

        assertThat(found).hasSize(1);
        assertThat(Stream.of("JMSMessageID", "Text", "JMSXGroupID", "OriginalDestination", "LongProperties/big")
                        .map(item -> found.at("/0/" + item).asText()))
                .containsExactly(id, "größe", "a", "queue://shop.browsed", "1234567890123456789");
        assertThat(found.at("/0/StringProperties").has("dlqDeliveryFailureCause"))
                .isTrue();
        assertThat(Instant.parse(found.at("/0/JMSTimestamp").asText()))
                .isAfter(Instant.now().minusSeconds(3600));
    }

    @Test
    void aBrowseShowsNoTextInPartAndEndsOnceItIsLarge() throws Exception {
        send("shop.large", null, "x".repeat((1 << 20) + 1));
        send("shop.large", null, Collections.nCopies(5, "x".repeat(1 << 20)).toArray(String[]::new));

        JsonNode found = exec("clerk", QUEUE + "shop.large/browse").get("value");

        assertThat(found.findValues("Text"))
                .map(text -> text.isNull() ? 0 : text.asText().length() >> 20)
                .containsExactly(0, 1, 1, 1, 1);
    }

    @Test
    void whoeverMayOnlyWatchAQueueCannotBrowseIt(@TempDir Path folder) throws Exception {
        try (MonitoredFixture own =
                new MonitoredFixture(folder, CONFIG.replace("unread.>, admin", "unread.>, monitor"))) {
            MonitoredFixture.send(own.connect("boss", null).createSession(), "unread.notes", "secret");

            JsonNode answer = json(own.get("/api/jolokia/exec/" + QUEUE + "unread.notes/browse", as("clerk")));

            assertThat(answer.get("error").asText()).contains("not authorized to read from");
        }
    }

    @Test
    void deadLettersAreRetried() throws Exception {
        send("shop.retried", "a", "1", "2", "3");
        for (int i = 0; i < 3; i++) {
            call(204, "POST", "queues/shop.retried/groups/a/dead-letter");
        }
        String id =
                get("queues/dead.shop.retried/messages").at("/messages/1/id").asText();

        assertThat(exec("boss", QUEUE + "dead.shop.retried/retryMessage/" + id)
                        .get("value")
                        .asBoolean())
                .isTrue();
        assertThat(exec("boss", QUEUE + "dead.shop.retried/retryMessage/" + id)
                        .get("error")
                        .asText())
                .contains("No dead letter");
        assertThat(exec("boss", QUEUE + "dead.shop.retried/retryMessages")
                        .get("value")
                        .asInt())
                .isEqualTo(2);

        assertThat(texts("queues/shop.retried/messages")).containsExactly("2", "1", "3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            %qshop.guarded/moveMatchingMessagesTo/[null]/vault | 403 | not authorized to write to
            %b/removeQueue/vault.guarded                       | 403 | not authorized to administer
            %b/addTopic/vault                                  | 403 | not authorized to administer
            %qvault.guarded/purge                              | 404 | InstanceNotFoundException
            %qshop.*/purge                                     | 400 | not a pattern
            %qshop.guarded/purge(long)                         | 400 | takes 1 arguments
            %qshop.guarded/purge/all                           | 400 | whole number
            %qshop.guarded/removeMatchingMessages              | 400 | No operation
            %qshop.guarded/removeMatchingMessages/order=       | 500 | selector
            %qshop.guarded/browse/order=                       | 500 | selector
            """)
    void whatIsDeniedOrMistypedChangesNothing(String path, int status, String words) throws Exception {
        send("shop.guarded", null, "1");
        send("vault.guarded", null, "1");
        long before = depth("shop.guarded");

        JsonNode answer =
                exec("clerk", path.replace("%q", QUEUE).replace("%b", BROKER).replace("[null]", "%5Bnull%5D"));

        assertThat(answer.get("status").asInt()).isEqualTo(status);
        assertThat(answer.get("error").asText()).contains(words);
        assertThat(List.of(depth("shop.guarded"), depth("vault.guarded"))).containsOnly(before);
    }

    @Test
    void anotherSitesPageCannotMakeABrowserCallAnOperation() throws Exception {
        send("shop.linked", null, "1");
        String purge = QUEUE + "shop.linked/purge";

        for (String[] browser : List.of(
                new String[] {"User-Agent", "Mozilla/5.0 (X11; Linux x86_64)"},
                new String[] {"User-Agent", "Mozilla/5.0", "Origin", "http://elsewhere.example"},
                new String[] {"Sec-Fetch-Site", "cross-site"})) {
            assertThat(exec("boss", purge, browser).get("status").asInt()).isEqualTo(403);
        }
        broker.call("HEAD", "/api/jolokia/exec/" + purge, null, as("boss"));
        assertThat(depth("shop.linked")).isOne();

        exec("boss", purge, "User-Agent", "Mozilla/5.0 (Windows NT 10.0) WindowsPowerShell/5.1");
        assertThat(depth("shop.linked")).isZero();
    }

    @Test
    @SuppressWarnings("BanJNDI") // The broker is the test's own.
    void proxiesWorkOverRemoteJmxAsTheUserWhoLoggedIn(@TempDir Path folder) throws Exception {
        try (MonitoredFixture own = new MonitoredFixture(
                        folder,
                        CONFIG.replace(
                                        "{topic: '>', read: admins, write: admins, admin: admins}",
                                        "{topic: '>', read: admins}\n    - {topic: news.>, admin: admins}")
                                + "jmx: {listen: '127.0.0.1:0'}");
                JMXConnector connector = JMXConnectorFactory.connect(
                        new JMXServiceURL("service:jmx:rmi:///jndi/rmi://"
                                + own.address("jmx").getAuthority() + "/jmxrmi"),
                        Map.of(JMXConnector.CREDENTIALS, new String[] {"boss", "boss"}))) {
            MBeanServerConnection server = connector.getMBeanServerConnection();
            Connection client = own.connect("boss", "reader");
            Session session = client.createSession();
            session.createDurableSubscriber(session.createTopic("news.daily"), "daily")
                    .close();
            MonitoredFixture.send(session, "orders", "1", "2", "3", "4");
            var name = new ObjectName(QUEUE + "orders");
            await().until(() -> server.isRegistered(name));
            QueueViewMBean orders = JMX.newMBeanProxy(server, name, QueueViewMBean.class);
            BrokerViewMBean whole = JMX.newMBeanProxy(server, new ObjectName(BROKER), BrokerViewMBean.class);

            assertThat(orders.browse()).extracting(each -> each.get("Text")).containsExactly("1", "2", "3", "4");
            assertThat(orders.getForwardCount()).isZero();
            orders.pause();
            assertThat(orders.isPaused()).isTrue();
            orders.resume();
            assertThat(orders.isPaused()).isFalse();
            whole.addQueue("spare");
            assertThat(orders.moveMatchingMessagesTo("", "spare", 2)).isEqualTo(2);
            orders.purge(1);
            assertThat(orders.getQueueSize()).isOne();
            whole.removeQueue("spare");
            whole.removeQueue("spare");
            whole.destroyDurableSubscriber("reader", "daily");
            assertThatThrownBy(() -> whole.addTopic("prices")).isInstanceOf(SecurityException.class);

            JsonNode audit = own.expect(200, "boss", "GET", "audit").get("entries");
            assertThat(audit.findValuesAsText("user")).containsOnly("boss");
            assertThat(audit.valueStream()
                            .map(each -> each.get("action").asText() + " "
                                    + each.get("outcome").asText() + " "
                                    + each.path("count").asText()))
                    .containsExactly(
                            "create refused ",
                            "delete-subscription done 0",
                            "delete done 0",
                            "delete done 2",
                            "purge done 1",
                            "move done 2",
                            "create done ",
                            "resume done ",
                            "pause done ");
        }
    }

    private JsonNode exec(String user, String path, String... headers) throws Exception {
        return json(broker.get(
                "/api/jolokia/exec/" + path,
                Stream.concat(Stream.of(as(user)), Stream.of(headers)).toArray(String[]::new)));
    }

    private long depth(String queue) throws Exception {
        return get("queues/" + queue).get("depth").asLong();
    }
}
