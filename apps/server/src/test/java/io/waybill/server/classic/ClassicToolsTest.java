package io.waybill.server.classic;

import static io.waybill.server.classic.MonitoredFixture.PATIENCE;
import static io.waybill.server.classic.MonitoredFixture.destination;
import static io.waybill.server.classic.MonitoredFixture.json;
import static io.waybill.server.classic.MonitoredFixture.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.jms.Connection;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.StringReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.management.Attribute;
import javax.management.AttributeNotFoundException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.xml.sax.InputSource;

/** The requests that monitoring tools make, as their sources spell them, against one known state. */
class ClassicToolsTest {

    private static final String BROKER = "org.apache.activemq:type=Broker,brokerName=depot";
    private static final String QUEUE = BROKER + ",destinationType=Queue,destinationName=";
    private static final String ORDERS = QUEUE + "orders";
    private static final String ODD_NAME = "a<b>&\"c\":d/é\u0001z";
    private static final String[] DATADOG_ATTRIBUTES = {
        "AverageEnqueueTime",
        "MinEnqueueTime",
        "MaxEnqueueTime",
        "ConsumerCount",
        "ProducerCount",
        "MemoryPercentUsage",
        "QueueSize",
        "EnqueueCount",
        "DequeueCount",
        "DispatchCount",
        "ExpiredCount",
        "InFlightCount"
    };

    @TempDir
    static Path folder;

    private static MonitoredFixture broker;
    private static Session session;

    /** Of six orders one expires, two are consumed and one is in flight. Two durables each have three prices. */
    @BeforeAll
    static void makeTraffic() throws Exception {
        broker = new MonitoredFixture(folder, "name: depot\nlimits: {disk: 100mb}");
        session = broker.session();
        var producer = session.createProducer(destination("orders"));
        producer.setTimeToLive(1);
        producer.send(session.createTextMessage("stale"));
        await().atMost(PATIENCE)
                .until(() -> broker.read(ORDERS + "/ExpiredCount").path("value").asInt() == 1);
        send(session, "orders", "1", "2", "3", "4", "5");
        send(session, ODD_NAME, "odd");
        Session careful = broker.connect(null, "shop").createSession(Session.CLIENT_ACKNOWLEDGE);
        MessageConsumer orders = careful.createConsumer(destination("orders?consumer.prefetchSize=0"));
        orders.receive();
        orders.receive().acknowledge();
        orders.receive();

        Connection away = broker.connect(null, "away");
        away.createSession().createDurableSubscriber(session.createTopic("prices.>"), "all", "a < 2", false);
        away.createSession().createDurableSubscriber(session.createTopic("prices.eur"), "later");
        away.close();
        var here = broker.connect(null, "here")
                .createSession()
                .createDurableSubscriber(session.createTopic("prices.eur"), "now");
        send(session, "topic://prices.eur", "1", "2", "3");
        here.receive();
        await().atMost(PATIENCE)
                .until(() -> xpath("topics", "//topic[@name='prices.eur']/stats/@dequeueCount")
                        .equals("1"));
    }

    @AfterAll
    static void stop() throws Exception {
        broker.close();
    }

    @Test
    void kedaReadsAQueuesSizeWhateverOriginItNames() throws Exception {
        JsonNode answer = broker.read(ORDERS + "/QueueSize", "Origin", "http://localhost");

        assertThat(answer.get("value").toString()).isEqualTo("3");
        assertThat(answer.get("status").intValue()).isEqualTo(200);
        assertThat(answer.get("timestamp").longValue() * 1000)
                .isLessThanOrEqualTo(System.currentTimeMillis())
                .isPositive();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            queues      | /queues/queue[@name='orders']/stats/@size                         | 3
            queues      | /queues/queue[@name='orders']/stats/@consumerCount                | 1
            queues      | /queues/queue[@name='orders']/stats/@enqueueCount                 | 6
            queues      | /queues/queue[@name='orders']/stats/@dequeueCount                 | 3
            topics      | /topics/topic[@name='prices.eur']/stats/@enqueueCount             | 3
            topics      | /topics/topic[@name='prices.eur']/stats/@size                     | 5
            topics      | /topics/topic[@name='prices.eur']/stats/@consumerCount            | 1
            subscribers | count(/subscribers/subscriber)                                    | 3
            subscribers | //subscriber[@subscriptionName='all']/@selector                   | a < 2
            subscribers | //subscriber[@subscriptionName='all']/@destinationName            | prices.>
            subscribers | //subscriber[@subscriptionName='later']/@active                   | no
            subscribers | //subscriber[@subscriptionName='later']/@connectionId             | NOTSET
            subscribers | //subscriber[@subscriptionName='later']/stats/@pendingQueueSize   | 3
            subscribers | //subscriber[@clientId='here']/@active                            | yes
            subscribers | //subscriber[@clientId='here']/stats/@dispatchedQueueSize         | 2
            subscribers | //subscriber[@clientId='here']/stats/@dispatchedCounter           | 3
            subscribers | //subscriber[@clientId='here']/stats/@enqueueCounter              | 3
            subscribers | //subscriber[@clientId='here']/stats/@dequeueCounter              | 1
            """)
    void telegrafAndDatadogReadTheXmlPages(String page, String path, String expected) throws Exception {
        assertThat(xpath(page, path)).isEqualTo(expected);
    }

    @Test
    void anOddNameSpoilsNoPageAndIsFoundUnderActiveMqsSpelling() throws Exception {
        assertThat(xpath("queues", "//queue[starts-with(@name, 'a<')]/@name")).isEqualTo("a<b>&\"c\":d/é\uFFFDz");
        assertThat(broker.read(QUEUE + "a%3Cb%3E&_c__d!/%C3%A9%01z/Name")
                        .get("value")
                        .asText())
                .isEqualTo(ODD_NAME);
    }

    @Test
    void metricbeatPostsAWildcardRead() throws Exception {
        String pattern = "org.apache.activemq:brokerName=*,destinationName=*,destinationType=Queue,type=Broker";
        String request = """
                [{"type": "read", "mbean": "%s", "attribute": ["%s", "Name", "AverageMessageSize"],
                  "config": {"ignoreErrors": true, "canonicalNaming": true}},
                 {"type": "read", "mbean": "%s", "attribute": "EnqueueCount"}]
                """.formatted(pattern, String.join("\", \"", DATADOG_ATTRIBUTES), ORDERS);

        JsonNode answers = json(broker.call("POST", "/api/jolokia/?ignoreErrors=true&canonicalNaming=false", request));

        assertThat(answers.at("/0/request/mbean").asText()).isEqualTo(pattern);
        JsonNode orders = answers.at("/0/value").get(new ObjectName(ORDERS).getCanonicalName());
        assertThat(orders).hasSize(DATADOG_ATTRIBUTES.length + 2);
        assertThat(orders.get("Name").asText()).isEqualTo("orders");
        assertThat(orders.get("AverageMessageSize").longValue()).isBetween(200L, 400L);
        assertThat(answers.at("/1/value").intValue()).isEqualTo(6);
    }

    @Test
    void nagiosFollowsNamesFromTheBrokerToASubscription() throws Exception {
        String orders = new ObjectName(ORDERS).getCanonicalName();
        assertThat(broker.read(BROKER).at("/value/Queues").findValuesAsText("objectName"))
                .contains(orders);
        JsonNode queue = broker.read(orders).get("value");
        assertThat(queue.get("QueueSize").intValue()).isEqualTo(3);

        JsonNode subscription =
                broker.read(queue.at("/Subscriptions/0/objectName").asText()).get("value");

        assertThat(subscription.get("DestinationName").asText()).isEqualTo("orders");
        assertThat(subscription.get("ClientId").asText()).isEqualTo("shop");
        assertThat(subscription.get("Active").booleanValue()).isTrue();
        assertThat(broker.read(BROKER + ",service=Health")
                        .at("/value/CurrentStatus")
                        .asText())
                .isEqualTo("Good");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            read/%s,destinationType=Queue,destinationName=none/QueueSize | 404 | InstanceNotFoundException
            read/%s,destinationType=Queue,destinationName=n*ne           | 404 | InstanceNotFoundException
            read/%s/Colour                                               | 404 | AttributeNotFoundException
            read/%s/Queues/99                                            | 404 | AttributeNotFoundException
            read/java.lang:type=Runtime/SystemProperties                 | 404 | InstanceNotFoundException
            read/no-colon                                                | 400 | MalformedObjectNameException
            read                                                         | 400 | IllegalArgumentException
            write/%s,destinationType=Queue,destinationName=orders/Name/a | 403 | UnsupportedOperationException
            """)
    void jolokiaSaysWhatIsWrongInsideItsAnswer(String path, int status, String type) throws Exception {
        JsonNode answer = json(broker.get("/api/jolokia/" + path.replace("%s", BROKER)));

        assertThat(answer.get("status").intValue()).isEqualTo(status);
        assertThat(answer.get("error_type").asText()).endsWith(type);
    }

    @Test
    void jolokiaReadsSeveralAttributesAndPathsAndRefusesWhatIsNotJson() throws Exception {
        assertThat(broker.read(ORDERS + "/QueueSize,InFlightCount").get("value").toString())
                .isEqualTo("{\"QueueSize\":3,\"InFlightCount\":1}");
        assertThat(broker.read(BROKER + "/TransportConnectors/tcp").get("value").asText())
                .isEqualTo(broker.address("tcp").toString());
        assertThat(json(broker.get("/api/jolokia/search/*:service=Health,*")).get("value"))
                .hasSize(1);
        assertThat(broker.call("POST", "/api/jolokia", "[1").statusCode()).isEqualTo(400);
        assertThat(broker.call("POST", "/api/jolokia", "").statusCode()).isEqualTo(400);
    }

    @Test
    void jmxAgentsFindTheMBeansWithActiveMqsNamesAndTypes() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName orders = new ObjectName(ORDERS);
        await().atMost(PATIENCE).until(() -> server.isRegistered(orders));

        assertThat(server.queryNames(new ObjectName(QUEUE + "ord*"), null))
                .singleElement()
                .hasToString(ORDERS);
        List<Attribute> values =
                server.getAttributes(orders, DATADOG_ATTRIBUTES).asList();
        assertThat(values.subList(3, values.size()))
                .map(Attribute::getValue)
                .containsExactly(1L, 1L, 0, 3L, 6L, 3L, 3L, 1L, 1L);
        assertThat((double) values.get(0).getValue())
                .isPositive()
                .isBetween((double) (long) values.get(1).getValue(), (double)
                        (long) values.get(2).getValue());
        ObjectName whole = new ObjectName(BROKER);
        String[] all = Arrays.stream(server.getMBeanInfo(whole).getAttributes())
                .map(MBeanAttributeInfo::getName)
                .toArray(String[]::new);
        assertThat(server.getAttributes(whole, all).asList())
                .contains(new Attribute("StoreLimit", 100L << 20), new Attribute("StorePercentUsage", 0))
                .map(Attribute::getName)
                .contains(
                        "BrokerVersion",
                        "UptimeMillis",
                        "MemoryLimit",
                        "TempLimit",
                        "TempPercentUsage",
                        "MemoryPercentUsage",
                        "CurrentConnectionsCount",
                        "TotalEnqueueCount",
                        "TotalDequeueCount",
                        "TotalConsumerCount",
                        "TotalProducerCount");
        assertThatThrownBy(() -> server.invoke(orders, "resetStatistics", null, null))
                .isInstanceOf(ReflectionException.class);
        assertThatThrownBy(() -> server.setAttribute(orders, new Attribute("MemoryLimit", 1L)))
                .isInstanceOf(AttributeNotFoundException.class);
    }

    @Test
    void mBeansComeAndGoWithTheirDestinationsAndConsumers() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName pattern = new ObjectName(QUEUE + "brief,*");

        MessageConsumer consumer = session.createConsumer(destination("brief"));
        await().atMost(PATIENCE).until(() -> server.queryNames(pattern, null).size() == 2);
        consumer.close();
        await().atMost(PATIENCE).until(() -> server.queryNames(pattern, null).size() == 1);
        broker.call("DELETE", "/api/v1/queues/brief", null);
        await().atMost(PATIENCE).until(() -> server.queryNames(pattern, null).isEmpty());
    }

    @Test
    void aSecondBrokerOfTheSameNameNeitherTakesNorRemovesTheFirstsMBeans() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        await().atMost(PATIENCE).until(() -> server.isRegistered(new ObjectName(ORDERS)));

        try (MonitoredFixture twin = new MonitoredFixture(folder, "name: depot\ncreate: [orders]")) {
            assertThat(twin.read(ORDERS + "/QueueSize").get("value").toString()).isEqualTo("0");
        }

        assertThat(server.getAttribute(new ObjectName(ORDERS), "QueueSize")).isEqualTo(3L);
    }

    @Test
    void statisticsRequestsAreAnsweredWithMaps() throws Exception {
        MapMessage orders = ask("ActiveMQ.Statistics.Destination.orders", 1).get(0);
        assertThat(orders.getJMSCorrelationID()).isEqualTo("question");
        assertThat(List.of(
                        "destinationName",
                        "size",
                        "enqueueCount",
                        "dequeueCount",
                        "dispatchCount",
                        "expiredCount",
                        "inflightCount",
                        "memoryPercentUsage"))
                .map(orders::getObject)
                .containsExactly("queue://orders", 3L, 6L, 3L, 3L, 1L, 1L, 0);

        MapMessage whole = ask("ActiveMQ.Statistics.Broker", 1).get(0);
        assertThat(List.of("brokerName", "storeLimit", "openwire", "size"))
                .map(whole::getObject)
                .containsExactly("depot", 100L << 20, broker.address("tcp").toString(), 10L);

        List<MapMessage> listed = ask(
                "topic://ActiveMQ.Statistics.Destination.*.eur",
                2,
                "ActiveMQ.Statistics.Destination.List.End.With.Null");
        assertThat(listed.get(0).getString("destinationName")).isEqualTo("topic://prices.eur");
        assertThat(listed.get(1).getMapNames().hasMoreElements()).isFalse();

        assertThat(ask("ActiveMQ.Statistics.Subscription", 2))
                .map(each -> each.getString("clientId"))
                .containsExactly("shop", "here");
        assertThat(xpath("queues", "count(//queue[starts-with(@name, 'ActiveMQ.Statistics')])"))
                .isEqualTo("0");
    }

    private static List<MapMessage> ask(String name, int replies, String... flags) throws Exception {
        Message request = session.createMessage();
        request.setJMSReplyTo(session.createTemporaryQueue());
        request.setJMSCorrelationID("question");
        for (String flag : flags) {
            request.setBooleanProperty(flag, true);
        }
        try (MessageConsumer answers = session.createConsumer(request.getJMSReplyTo());
                var producer = session.createProducer(destination(name))) {
            producer.send(request);
            List<MapMessage> received = new ArrayList<>();
            for (int i = 0; i < replies; i++) {
                received.add((MapMessage) answers.receive(PATIENCE.toMillis()));
            }
            return received;
        }
    }

    private static String xpath(String page, String path) throws Exception {
        String xml = broker.get("/admin/xml/" + page + ".jsp").body();
        return XPathFactory.newInstance().newXPath().evaluate(path, new InputSource(new StringReader(xml)));
    }
}
