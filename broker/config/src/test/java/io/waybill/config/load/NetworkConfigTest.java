package io.waybill.config.load;

import static io.waybill.core.message.Destination.queue;
import static io.waybill.core.message.Destination.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.config.BridgeRules;
import io.waybill.config.BrokerConfig;
import io.waybill.config.ConfigException;
import io.waybill.config.Flags;
import io.waybill.config.NetworkConnector;
import io.waybill.config.NetworkConnector.Address;
import io.waybill.config.NetworkConnector.Peer;
import io.waybill.core.policy.DestinationPolicy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetworkConfigTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            static:(tcp://a:1, ssl://b:2)                          | [[tcp://a:1], [ssl://b:2]]
            static://(nio://a)                                     | [[tcp://a:61616]]
            static:tcp://[::1]:1                                   | [[tcp://[::1]:1]]
            masterslave:(tcp://a:1,nio+ssl://b:2)                  | [[tcp://a:1, ssl://b:2]]
            static:(failover:(tcp://a:1,tcp://b:2),tcp://my_host:3) | [[tcp://a:1, tcp://b:2], [tcp://my_host:3]]
            """)
    void aUriGivesOneBridgeForEachPeer(String uri, String addresses) throws Exception {
        NetworkConnector connector =
                yaml("network: [{uri: '" + uri + "'}]").network().get(0);

        assertThat(connector.peers().stream().map(Peer::addresses).toList()).hasToString(addresses);
        assertThat(connector.rules()).isEqualTo(BridgeRules.DEFAULT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            network: [{name: x}]                                     | needs the key uri
            network: [{uri: 'static:(tcp://a:1'}]                    | uri must be a list such as
            network: [{uri: 'static:()'}]                            | uri must be a list such as
            network: [{uri: 'static:(tcp://a:0)'}]                   | the port 0
            network: [{uri: 'multicast://default'}]                  | cannot use multicast:
            network: [{uri: 'static:(tcp://a:1?trace=true)'}]        | unknown option 'trace'
            network: [{uri: 'tcp://a:1', prefetch: 0}]               | prefetch must be a whole number from 1
            network: [{uri: 'tcp://a:1', exclude: 'a.>.b'}]          | > only as its last part
            network: [{uri: 'tcp://a:1'}, {uri: 'tcp://a:1'}]        | give each a name of its own
            destinations: [{topic: t, home: b}]                      | home is for queues
            destinations: [{queue: q, replay: sometimes}]            | replay must be true or false
            """)
    void aMistakeIsNamed(String text, String words) {
        assertThatThrownBy(() -> yaml(text)).isInstanceOf(ConfigException.class).hasMessageContaining(words);
    }

    @Test
    void classicsConnectorIsAppliedWhole() throws Exception {
        BrokerConfig config = xml("""
                <networkConnectors>
                  <networkConnector name="east" userName="u" password="p" duplex="true" networkTTL="3" messageTTL="-1"
                      uri="static:(ssl://a:1?keepAlive=true&amp;verifyHostName=false)?maxReconnectDelay=500&amp;randomize=false"
                      conduitSubscriptions="false" dynamicOnly="true" decreaseNetworkConsumerPriority="false"
                      prefetchSize="7" bridgeTempDestinations="false" useVirtualDestSubs="true" staticBridge="true" alwaysSyncSend="true">
                    <dynamicallyIncludedDestinations><queue physicalName="in.>"/></dynamicallyIncludedDestinations>
                    <staticallyIncludedDestinations><topic physicalName="always"/></staticallyIncludedDestinations>
                    <excludedDestinations><topic physicalName=">"/></excludedDestinations>
                  </networkConnector>
                </networkConnectors>
                """);

        NetworkConnector connector = config.network().get(0);
        assertThat(config.warnings()).isEmpty();
        assertThat(connector.name()).isEqualTo("east");
        assertThat(connector.user() + ":" + connector.password().revealed()).isEqualTo("u:p");
        assertThat(connector.peers())
                .containsExactly(new Peer(List.of(new Address("a", 1, true, false, 30_000)), 100, 500));
        assertThat(connector.rules())
                .isEqualTo(new BridgeRules(
                        true,
                        BridgeRules.ANY_DISTANCE,
                        3,
                        false,
                        true,
                        false,
                        7,
                        false,
                        true,
                        true,
                        List.of(queue("in.>")),
                        List.of(topic("always")),
                        List.of(topic(">"))));
    }

    @Test
    void aConnectorThatCannotBeDialledIsLeftOutWithAWarning() throws Exception {
        BrokerConfig config = xml("""
                <networkConnectors>
                  <networkConnector uri="multicast://default"/>
                  <networkConnector name="empty"/>
                </networkConnectors>
                """);

        assertThat(config.network()).isEmpty();
        assertThat(String.join("\n", config.warnings())).contains("multicast: is not supported", "it has no uri");
    }

    @Test
    void replayIsOnInYamlAndInXmlOnlyWhereItIsAskedFor() throws Exception {
        assertThat(yaml("name: a").policies().of(queue("q")).route().replayDelayMs())
                .isZero();

        BrokerConfig config = xml("""
                <destinationPolicy><policyMap><policyEntries>
                  <policyEntry queue="back.>"><networkBridgeFilterFactory>
                    <conditionalNetworkBridgeFilterFactory replayWhenNoConsumers="true" replayDelay="2000"/>
                  </networkBridgeFilterFactory></policyEntry>
                  <policyEntry queue="back.not" prioritizedMessages="true"/>
                </policyEntries></policyMap></destinationPolicy>
                """);
        assertThat(List.of("back.q", "back.not", "other"))
                .map(name -> config.policies().of(queue(name)).route().replayDelayMs())
                .containsExactly(2000L, DestinationPolicy.UNLIMITED, DestinationPolicy.UNLIMITED);
    }

    private BrokerConfig yaml(String text) throws Exception {
        return ConfigLoader.load(List.of(Files.writeString(folder.resolve("waybill.yaml"), text)), Flags.NONE);
    }

    private BrokerConfig xml(String inside) throws Exception {
        String text = "<broker xmlns='http://activemq.apache.org/schema/core'>" + inside + "</broker>";
        return ConfigLoader.load(List.of(Files.writeString(folder.resolve("activemq.xml"), text)), Flags.NONE);
    }
}
