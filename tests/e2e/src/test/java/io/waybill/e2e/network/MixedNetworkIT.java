package io.waybill.e2e.network;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.InJvmClassic;
import io.waybill.support.broker.NetworkBroker;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.network.LinkProxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.network.ConditionalNetworkBridgeFilterFactory;
import org.apache.activemq.network.DiscoveryNetworkConnector;
import org.apache.activemq.network.NetworkConnector;
import org.apache.activemq.security.AuthenticationUser;
import org.apache.activemq.security.SimpleAuthenticationPlugin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One Waybill and one ActiveMQ Classic. Each test brings up one bridge between them. */
@WaybillOnly("It has a Classic of its own")
class MixedNetworkIT {

    enum Layout {
        WAYBILL_DIALS(true, false),
        CLASSIC_DIALS(false, false),
        WAYBILL_DIALS_DUPLEX(true, true),
        CLASSIC_DIALS_DUPLEX(false, true);

        final boolean waybillDials;
        final boolean duplex;

        Layout(boolean waybillDials, boolean duplex) {
            this.waybillDials = waybillDials;
            this.duplex = duplex;
        }
    }

    /** Waits until a broker has that many consumers of a destination. */
    private interface Demand {
        void await(String destination, int consumers);
    }

    private record Side(Supplier<ClientBuilder> client, Demand demand) {}

    @TempDir
    static Path folder;

    private static InJvmClassic classic;
    private static NetworkBroker waybill;
    private static LinkProxy oneWay;
    private static LinkProxy duplex;
    private static LinkProxy toWaybill;
    private static Side classicSide;
    private static Side waybillSide;

    @BeforeAll
    static void start() throws Exception {
        classic = new InJvmClassic("mixed-classic", folder, service -> {
            service.setDestinationPolicy(replaying());
            service.setUseVirtualDestSubs(true);
            service.setPlugins(
                    new BrokerPlugin[] {new SimpleAuthenticationPlugin(List.of(new AuthenticationUser("u", "p", "all")))
                    });
        });
        oneWay = new LinkProxy(classic.port());
        duplex = new LinkProxy(classic.port());
        List.of(oneWay, duplex).forEach(LinkProxy::refuseReconnects);
        waybill = new NetworkBroker("mixed-waybill", """
                destinations: [{queue: billing, home: mixed-classic}]
                virtual-demand: consumers
                network:
                  - {name: one-way, uri: 'masterslave:(tcp://127.0.0.1:%d,tcp://127.0.0.1:%1$d)?maxReconnectDelay=100', user: u, password: p, virtual-demand: true, exclude: Consumer.>}
                  - {name: both, uri: 'static:(tcp://127.0.0.1:%d)?maxReconnectDelay=100', user: u, password: p, duplex: true, virtual-demand: true, exclude: [private, Consumer.>]}
                """.formatted(oneWay.port(), duplex.port()));
        toWaybill = new LinkProxy(waybill.port());
        waybillSide = new Side(waybill::client, waybill::awaitConsumers);
        classicSide = new Side(MixedNetworkIT::classicClient, MixedNetworkIT::awaitConsumersOnClassic);
    }

    private static ClientBuilder classicClient() {
        return classic.client().user("u", "p");
    }

    private static PolicyMap replaying() {
        var filter = new ConditionalNetworkBridgeFilterFactory();
        filter.setReplayWhenNoConsumers(true);
        var policy = new PolicyEntry();
        policy.setNetworkBridgeFilterFactory(filter);
        policy.setEnableAudit(false);
        var policies = new PolicyMap();
        policies.setDefaultEntry(policy);
        return policies;
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable part : new AutoCloseable[] {waybill, classic, oneWay, duplex, toWaybill}) {
            if (part != null) {
                part.close();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void queuesTopicsAndDurableSubscriptionsAreServed(Layout layout) throws Exception {
        Side dialler = layout.waybillDials ? waybillSide : classicSide;
        Side dialled = layout.waybillDials ? classicSide : waybillSide;
        String name = layout.name().toLowerCase(Locale.ROOT);
        try (var unused = bridge(layout)) {
            crosses(dialler, dialled, name);
            feedsAVirtualTopic(dialler, dialled, name);
            if (layout.duplex) {
                crosses(dialled, dialler, name + ".back");
                feedsAVirtualTopic(dialled, dialler, name + ".back");
            }
        }
    }

    private static void feedsAVirtualTopic(Side from, Side to, String name) throws Exception {
        String topic = "topic://VirtualTopic." + name;
        try (JmsClient producer = from.client.get().connect();
                JmsClient consumer = to.client.get().connect()) {
            TextReceiver queue = consumer.consume("Consumer.a.VirtualTopic." + name);
            from.demand.await(topic, 1);
            producer.sender(topic).send(numbered("v", 10));
            queue.expect(numbered("v", 10));

            queue.jms().close();
            from.demand.await(topic, 0);
        }
    }

    private static void crosses(Side from, Side to, String name) throws Exception {
        String topic = "topic://" + name;
        try (JmsClient producer = from.client.get().connect();
                JmsClient consumer = to.client.get().clientId(name).connect()) {
            TextReceiver queue = consumer.consume(name);
            producer.sender(name).sendInGroup("g", numbered("m", 30));
            assertThat(Messages.group(queue.expect(numbered("m", 30)))).isEqualTo("g");

            TextReceiver durable = consumer.subscribeDurably(topic, "s");
            from.demand.await(topic, 1);
            TextReceiver plain = consumer.consume(topic);
            durable.jms().close();
            queue.jms().close();
            // Demand travels in order, so this says that the other changes have arrived too.
            from.demand.await(name, 0);
            producer.sender(topic).send(numbered("t", 10));
            plain.expect(numbered("t", 10));
            plain.expectNothing();
            durable = consumer.subscribeDurably(topic, "s");
            durable.expect(numbered("t", 10));

            plain.jms().close();
            durable.jms().close();
            consumer.session().unsubscribe("s");
            from.demand.await(topic, 0);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"WAYBILL_DIALS_DUPLEX", "CLASSIC_DIALS_DUPLEX"})
    void aDuplexBridgeCarriesRepliesAndReplays(Layout layout) throws Exception {
        try (var unused = bridge(layout)) {
            NetworkScenarios.requestAndReply(waybill.client(), classicClient(), "ask.classic." + layout);
            NetworkScenarios.requestAndReply(classicClient(), waybill.client(), "ask.waybill." + layout);

            String queue = "replay." + layout;
            waybill.sender(queue).send(numbered("m", 4));
            int taken = 0;
            for (Side side : List.of(classicSide, waybillSide, classicSide, waybillSide)) {
                TextReceiver consumer = side.client.get().prefetch(0).consume(queue);
                consumer.expect("m" + ++taken);
                int left = 4 - taken;
                await("the rest to follow")
                        .until(() -> side.equals(classicSide)
                                ? classic.depth(queue) == left
                                : waybill.queue(queue).get("depth").asInt() == left);
                consumer.disconnect();
                (side.equals(classicSide) ? waybillSide : classicSide).demand.await(queue, 0);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"WAYBILL_DIALS", "WAYBILL_DIALS_DUPLEX"})
    void classicGoesOnAdvisingPastItsPrefetch(Layout layout) throws Exception {
        try (var unused = bridge(layout);
                JmsClient client =
                        classicClient().options("jms.dispatchAsync=false").connect()) {
            client.consume("first." + layout);
            waybill.awaitConsumers("first." + layout, 1);
            for (int i = 0; i < 550; i++) {
                client.consume("private").jms().close();
            }
            client.consume("last." + layout);
            waybill.awaitConsumers("last." + layout, 1);
        }
    }

    @Test
    void whatClassicSendsAgainAfterLostConfirmationsIsStoredOnce() throws Exception {
        try (var unused = bridge(Layout.CLASSIC_DIALS)) {
            TextReceiver consumer = waybill.client().consume("resent");
            awaitConsumersOnClassic("resent", 1);
            toWaybill.holdReplies();
            var sender = classicClient().connect().sender("resent").send(numbered("m", 10));
            consumer.expect(numbered("m", 10));
            toWaybill.cut();

            sender.send("next");
            consumer.expect("next");
        }
    }

    @Test
    void aQueueMayHaveItsHomeOnClassic() throws Exception {
        waybill.sender("billing").send(numbered("m", 10));
        try (var unused = bridge(Layout.WAYBILL_DIALS)) {
            await("the messages to arrive").until(() -> classic.depth("billing") == 10);
        }
        classicClient().consume("billing").expect(numbered("m", 10));
    }

    private static AutoCloseable bridge(Layout layout) throws Exception {
        if (layout.waybillDials) {
            LinkProxy link = layout.duplex ? duplex : oneWay;
            link.restore();
            return () -> {
                link.refuseReconnects();
                link.cut();
            };
        }
        String address = "tcp://127.0.0.1:" + toWaybill.port();
        String uri = layout.duplex
                ? "masterslave:(" + address + "," + address + ")"
                : "static:(" + address + ")?initialReconnectDelay=10";
        NetworkConnector connector = new DiscoveryNetworkConnector(URI.create(uri));
        connector.setUserName("u");
        connector.setPassword("p");
        connector.setSyncDurableSubs(true);
        connector.setUseVirtualDestSubs(true);
        connector.addExcludedDestination(new ActiveMQQueue("Consumer.>"));
        connector.setName(layout.name());
        connector.setDuplex(layout.duplex);
        connector.setBrokerName(classic.service().getBrokerName());
        classic.service().addNetworkConnector(connector).start();
        return () -> {
            connector.stop();
            classic.service().removeNetworkConnector(connector);
        };
    }

    private static void awaitConsumersOnClassic(String destination, int count) {
        ActiveMQDestination named = destination.startsWith("topic://")
                ? new ActiveMQTopic(destination.substring("topic://".length()))
                : new ActiveMQQueue(destination);
        await(count + " consumers of " + destination + " on Classic")
                .until(
                        () -> classic.service()
                                .getDestination(named)
                                .getConsumers()
                                .size(),
                        found -> found == count);
    }
}
