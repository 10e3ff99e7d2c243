package io.waybill.config.load;

import static io.waybill.core.message.Destination.queue;
import static io.waybill.core.message.Destination.topic;
import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.config.BrokerConfig;
import io.waybill.config.settings.SettingVerdict;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.BrokerPolicy;
import io.waybill.core.policy.Composite;
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DeliveryMode;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Overflow;
import io.waybill.core.policy.Policies;
import io.waybill.core.policy.Routing;
import io.waybill.core.policy.TimeStamping;
import io.waybill.core.policy.VirtualDemand;
import io.waybill.core.policy.VirtualTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ActiveMqTranslationTest {

    @TempDir
    Path folder;

    @Test
    void routingAndTheBrokersSwitchesReachTheEngine() throws Exception {
        BrokerConfig config = SampleFiles.load(SampleFiles.depot(folder));

        Composite intake = new Composite(
                queue("intake"),
                List.of(
                        new Composite.Target(topic("seen"), null),
                        new Composite.Target(queue("premium"), "make = 'Volvo' AND price > 100")),
                Composite.Keeps.EVERYTHING,
                false);
        VirtualTopic events = new VirtualTopic(DestinationPattern.parse("Events.>"), "Team.*.", "", true, false);
        assertThat(config.policies().broker())
                .isEqualTo(new BrokerPolicy(
                        new Routing(List.of(events), List.of(intake), List.of(), VirtualDemand.NONE),
                        true,
                        false,
                        List.of(queue("orders"), queue("007"), topic("prices")),
                        new TimeStamping(86_400_000, 1500, true),
                        DeliveryMode.AS_SENT));
        assertThat(config.limits())
                .usingRecursiveComparison()
                .ignoringFields("backlogs", "heapBytes")
                .isEqualTo(new BrokerLimits(20 << 20, 3L << 30));
        assertThat(config.listeners().get(0).maxConnections()).hasValue(50);
        assertThat(config.warnings()).isEmpty();
    }

    @Test
    void eachPolicyEntryCountsWhole() throws Exception {
        Policies policies = SampleFiles.load(SampleFiles.depot(folder)).policies();

        DestinationPolicy orders = policies.of(queue("orders.car"));
        assertThat(orders.failures().deadLetters())
                .isEqualTo(new DeadLetterPolicy(queue("orders.car.dead"), false, false, true, 604_800_000));
        assertThat(orders.dispatch().prioritized()).isTrue();
        assertThat(orders.limits().memoryBytes()).isEqualTo(UNLIMITED);
        assertThat(orders.limits().overflow()).isEqualTo(Overflow.FAIL);
        assertThat(policies.of(queue("orders.test")).failures().deadLetters().discardsAll())
                .isTrue();
        assertThat(policies.of(queue("orders.test")).dispatch().prioritized()).isFalse();
        assertThat(policies.of(queue("a.reply.1")).removeIdleAfterMs()).isEqualTo(90_000);
        assertThat(policies.of(topic("prices.oil")).limits().pendingMessages()).isEqualTo(250);
        assertThat(policies.of(topic("prices.closing")).limits().pendingMessages())
                .isEqualTo(UNLIMITED);
        assertThat(policies.of(topic("other")).dispatch().consumers().prefetch())
                .isEqualTo(16);
    }

    @Test
    void theSchedulerIsOnUnlessAnActiveMqFileLeavesItOff() throws Exception {
        Path xml = write("activemq.xml", "<broker/>");

        assertThat(SampleFiles.load(write("a.yaml", "name: a")).policies().broker())
                .isEqualTo(BrokerPolicy.DEFAULT);
        assertThat(SampleFiles.load(xml).policies().broker().schedules()).isFalse();
        assertThat(SampleFiles.load(xml, write("b.yaml", "scheduler: true"))
                        .policies()
                        .broker())
                .isEqualTo(BrokerPolicy.DEFAULT);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<broker useVirtualTopics='false'/>",
                "<broker><destinationInterceptors><virtualDestinationInterceptor/></destinationInterceptors></broker>",
                "virtual-topics: none",
                "virtual-topics: []"
            })
    void theDefaultVirtualTopicCanBeSwitchedOff(String content) throws Exception {
        assertThat(SampleFiles.load(write("config", content))
                        .policies()
                        .broker()
                        .routing()
                        .virtualTopics())
                .isEmpty();
    }

    @Test
    void idleRemovalNeedsTheBrokersSweepAsInActiveMq() throws Exception {
        Path file = write("activemq.xml", """
                <broker><destinationPolicy><policyMap>
                  <policyEntry queue=">" gcInactiveDestinations="true" inactiveTimeoutBeforeGC="1000"/>
                </policyMap></destinationPolicy></broker>
                """);

        assertThat(SampleFiles.load(file).policies().of(queue("a")).removeIdleAfterMs())
                .isEqualTo(UNLIMITED);
        assertThat(SampleFiles.check(file).having(SettingVerdict.NOT_NEEDED))
                .hasSize(2)
                .allSatisfy(finding -> assertThat(finding.note()).contains("schedulePeriodForDestinationPurge"));
    }

    @ParameterizedTest
    @CsvSource({
        "2048, 2048",
        "2048 B, 2048",
        "2k, 2048",
        "' 2 KB ', 2048",
        "3M, 3145728",
        "1 gb, 1073741824",
        "0, 9223372036854775807"
    })
    void sizesReadInEverySpelling(String size, long bytes) throws Exception {
        Path file = write(
                "activemq.xml",
                "<broker><systemUsage><systemUsage><storeUsage><storeUsage limit='" + size
                        + "'/></storeUsage></systemUsage></systemUsage></broker>");

        assertThat(SampleFiles.load(file).limits().diskBytes()).isEqualTo(bytes);
    }

    @Test
    void propertiesReferencesAndImportsMeanTheSameAsThePlainForm() throws Exception {
        Files.createDirectory(folder.resolve("parts"));
        write("parts/policies.xml", """
                <beans>
                  <import resource="../activemq.xml"/>
                  <policyMap id="policies">
                    <property name="policyEntries"><list><ref bean="orders"/></list></property>
                  </policyMap>
                  <policyEntry id="orders">
                    <destination><queue physicalName="orders"/></destination>
                    <property name="memoryLimit"><value>1kb</value></property>
                  </policyEntry>
                </beans>
                """);
        BrokerConfig config = SampleFiles.load(write("activemq.xml", """
                <beans>
                  <import resource="parts/*.xml"/>
                  <broker destinationPolicy="#policies">
                    <brokerName>depot</brokerName>
                    <property name="schedulerSupport" value="true"/>
                  </broker>
                </beans>
                """));

        SampleFiles.assertSame(config, SampleFiles.load(write("plain.xml", """
                <broker brokerName="depot" schedulerSupport="true"><destinationPolicy><policyMap>
                  <policyEntry queue="orders" memoryLimit="1kb"/>
                </policyMap></destinationPolicy></broker>
                """)));
        assertThat(config.warnings()).isEmpty();
    }

    @Test
    void theBrokerMayStandInAnImportWhoseMistakesNameThatFile() throws Exception {
        write("broker.xml", "<beans>\n<broker advisorySupport='maybe'/></beans>");

        assertThatThrownBy(() -> SampleFiles.load(
                        write("activemq.xml", "<beans><import resource='file:${activemq.conf}/broker.xml'/></beans>")))
                .hasMessage(folder.resolve("broker.xml") + ":2: advisorySupport must be true or false, not 'maybe'");
    }

    @Test
    void referencesThatFormACircleEndInAnError() {
        assertThatThrownBy(() -> SampleFiles.load(
                        write("activemq.xml", "<beans><a id='a' next='#a'/><broker first='#a'/></beans>")))
                .hasMessageContaining("form a circle");
    }

    @ParameterizedTest
    @CsvSource({"x.PropertyPlaceholderConfigurer, false", "x.PropertySourcesPlaceholderConfigurer, true"})
    void onlyTheNewerConfigurerPutsTheEnvironmentFirst(String configurer, boolean environmentWins) throws Exception {
        BrokerConfig config = SampleFiles.load(write("activemq.xml", """
                <beans>
                  <bean class="%s"><property name="properties"><value>path=own</value></property></bean>
                  <broker brokerName="${path}"/>
                </beans>
                """.formatted(configurer)));

        assertThat(config.name()).isEqualTo(environmentWins ? System.getenv("PATH") : "own");
    }

    private Path write(String name, String content) throws Exception {
        return Files.writeString(folder.resolve(name), content);
    }
}
