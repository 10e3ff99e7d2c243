package io.waybill.config.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.config.BrokerConfig;
import io.waybill.config.ListenerConfig;
import io.waybill.config.settings.Finding;
import io.waybill.config.settings.SettingVerdict;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.VirtualDemand;
import io.waybill.security.Secret;
import io.waybill.security.settings.Password;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VerdictTest {

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"depot.xml", "gateway.xml"})
    void anUnknownAttributeOrChildIsReportedWhereverItStandsInTheBroker(String sample) throws Exception {
        Path file = SampleFiles.copy(folder, sample, "depot.properties");
        String xml = Files.readString(file).replace("amq:", "");
        Matcher tags = Pattern.compile("<(\\w+)(?:[^>\"]|\"[^\"]*\")*?(/?)>")
                .matcher(xml)
                .region(xml.indexOf("<broker"), xml.length());
        int count = 0;
        while (tags.find()) {
            String end = tags.group(2).isEmpty() ? "" : "</" + tags.group(1) + ">";
            Files.writeString(
                    file, xml.substring(0, tags.start(2)) + " odd='1'><stray/>" + end + xml.substring(tags.end()));

            assertThat(SampleFiles.check(file).having(SettingVerdict.UNSUPPORTED, SettingVerdict.REFUSED))
                    .as(tags.group())
                    .extracting(Finding::subject)
                    .containsExactlyInAnyOrder("<" + tags.group(1) + " odd>", "<stray>");
            count++;
        }
        assertThat(count).isGreaterThan(20);
    }

    @ParameterizedTest
    @CsvSource({"UTF-8, LF", "UTF-8, CRLF", "UTF-16, CRLF", "ISO-8859-1, CR"})
    void eachAttributeOfALongTagHasItsOwnLine(String encoding, String lineEnd) throws Exception {
        String xml = """
                <?xml version="1.0" encoding="%s"?>
                <!-- Göteborg --><broker
                    brokerName="a"
                    start="false" odd
                      ="1"
                ><stray
                /></broker>
                """.formatted(encoding)
                .replace("\n", lineEnd.replace("CR", "\r").replace("LF", "\n"));
        Path file = Files.writeString(folder.resolve("activemq.xml"), xml, Charset.forName(encoding));

        assertThat(SampleFiles.check(file).findings())
                .map(finding -> finding.place().line() + " " + finding.verdict().label() + " " + finding.subject())
                .containsExactly(
                        "3 applied <broker brokerName>",
                        "4 not needed <broker start>",
                        "4 not supported <broker odd>",
                        "6 not supported <stray>");
    }

    @Test
    void aCheckListsEveryRefusalAndConvertsNothing() throws Exception {
        Path file = write("""
                <broker brokerName="${unset.name}">
                  <persistenceAdapter><jdbcPersistenceAdapter/></persistenceAdapter>
                  <plugins><bean class="com.example.Gate"/></plugins>
                </broker>
                """);

        ConfigReport report = SampleFiles.check(file);

        assertThat(report.having(SettingVerdict.REFUSED))
                .map(finding -> finding.place().line())
                .containsExactly(1, 2, 3);
        assertThat(report.yaml()).isEmpty();
        assertThatThrownBy(() -> SampleFiles.load(file)).hasMessageContaining("lists all 3 refusals");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            <persistenceAdapter><kahaDB><locker><lease-database-locker/></locker></kahaDB></persistenceAdapter> | REFUSED
            <persistenceAdapter><kahaDB locker='#missing'/></persistenceAdapter> | REFUSED
            <persistenceAdapter><replicatedLevelDB/></persistenceAdapter> | REFUSED
            <destinationInterceptors><bean class='com.example.Router'/></destinationInterceptors> | REFUSED
            <plugins><ref bean='missing'/></plugins> | REFUSED
            <plugins>#missing</plugins> | REFUSED
            <transportConnectors><transportConnector uri='tcp://a:1' messageAuthorizationPolicy='#p'/></transportConnectors> | REFUSED
            <persistenceAdapter><kahaDB><locker><shared-file-locker/></locker></kahaDB></persistenceAdapter> | UNSUPPORTED
            <plugins><loggingBrokerPlugin/></plugins> | UNSUPPORTED
            <plugins><destinationsPlugin/></plugins> | UNSUPPORTED
            <networkConnectors><networkConnector uri='static:(tcp://b:1)'/></networkConnectors><transportConnectors><transportConnector uri='tcp://a:1' updateClusterClients='true'/></transportConnectors> | WARNING
            <transportConnectors><transportConnector uri='auto+nio://a:1?auto.protocols=amqp,xmpp'/></transportConnectors> | UNSUPPORTED
            <transportConnectors><transportConnector uri='mqtt://a:1' allowLinkStealing='false'/></transportConnectors> | UNSUPPORTED
            <transportConnectors><transportConnector uri='mqtt://a:1?allowLinkStealing=false'/></transportConnectors> | UNSUPPORTED
            <transportConnectors><transportConnector uri='amqp://a:1?transport.transformer=native'/></transportConnectors> | UNSUPPORTED
            <destinations><queue physicalName='a.*'/></destinations> | UNSUPPORTED
            <destinations/><destinations><queue physicalName='a'/></destinations> | WARNING
            """)
    void whatIsNotAppliedIsRefusedOnlyIfItGuardsOrHoldsMessages(String setting, SettingVerdict verdict)
            throws Exception {
        ConfigReport report = SampleFiles.check(write("<broker>" + setting + "</broker>"));

        assertThat(report.having(SettingVerdict.UNSUPPORTED, SettingVerdict.REFUSED, SettingVerdict.WARNING))
                .extracting(Finding::verdict)
                .containsExactly(verdict);
        assertThat(report.starts()).isEqualTo(verdict != SettingVerdict.REFUSED);
    }

    @ParameterizedTest
    @CsvSource({
        "absent.xml, no such file",
        "http://127.0.0.1:1/beans.xml, only local files",
        "jetty.xml, set the key http"
    })
    void anImportThatIsNotFollowedDrawsAWarning(String resource, String warning) throws Exception {
        Files.writeString(
                folder.resolve("jetty.xml"),
                "<beans><bean class='x.WebConsolePort'><property name='port' value='9161'/></bean></beans>");

        assertThat(SampleFiles.load(write("<beans><broker/><import resource='" + resource + "'/></beans>"))
                        .warnings())
                .singleElement()
                .asString()
                .contains(warning);
    }

    @Test
    void stockAttributesOfConnectorsAndSubscribersAreAppliedWithoutAWarning() throws Exception {
        BrokerConfig config = SampleFiles.load(write("""
                <broker offlineDurableSubscriberTimeout="86400000" offlineDurableSubscriberTaskSchedule="3600000"
                    useVirtualDestSubs="true" useVirtualDestSubsOnCreation="true">
                  <destinationPolicy><policyMap><policyEntries><policyEntry topic="a.>"><slowConsumerStrategy>
                    <abortSlowConsumerStrategy abortConnection="true" ignoreNetworkConsumers="true"/>
                  </slowConsumerStrategy></policyEntry></policyEntries></policyMap></destinationPolicy>
                  <transportConnectors>
                    <transportConnector uri="tcp://a:1" updateClusterClients="true" updateClusterClientsOnRemove="true"/>
                    <transportConnector uri="amqp://a:2?maximumConnections=5" updateClusterClients="true"/>
                    <transportConnector uri="tcp://a:3" updateClusterClients="false"/>
                  </transportConnectors>
                </broker>
                """));

        assertThat(config.warnings()).isEmpty();
        assertThat(config.listeners())
                .map(listener -> listener.options().updateClusterClients())
                .containsExactly(true, true, false);
        assertThat(config.policies().broker().routing().demand()).isEqualTo(VirtualDemand.QUEUES);
        assertThat(config.policies()
                        .of(Destination.topic("a.b"))
                        .dispatch()
                        .consumers()
                        .removeOfflineAfterMs())
                .isEqualTo(86_400_000);
    }

    @Test
    void aConnectorThatIsNotToStartIsLeftOut() throws Exception {
        BrokerConfig config = SampleFiles.load(write("""
                <broker>
                  <networkConnectors><networkConnector uri="static:(tcp://b:1)" autoStart="false"/></networkConnectors>
                  <transportConnectors>
                    <transportConnector uri="tcp://a:1" autoStart="false"/>
                    <transportConnector uri="tcp://a:2" autoStart="true"/>
                  </transportConnectors>
                </broker>
                """));

        assertThat(config.listeners()).map(ListenerConfig::port).containsExactly(2);
        assertThat(config.network()).isEmpty();
        assertThat(config.warnings()).isEmpty();
    }

    @Test
    void aMalformedAddressIsQuotedWithoutItsPasswords() throws Exception {
        Path file = write(
                "<broker><transportConnectors><transportConnector uri='ssl://u:hunter2@a:1?keyStorePassword=hunter2'/></transportConnectors></broker>");

        assertThat(SampleFiles.check(file).error().orElseThrow())
                .contains("a:1")
                .doesNotContain("hunter2");
    }

    /** Jasypt 1.9.3 made the values. */
    @ParameterizedTest
    @CsvSource({
        "PBEWithMD5AndDES, eM/c4ug60ZrAIprkh+pxN8RHNogu+7IO",
        "PBEWITHSHA1ANDDESEDE, MKQVC2Qc5WrCV9itqUJ7T6BzMnXNpSBI",
        "PBEWITHHMACSHA512ANDAES_256, p+rakMWwZBrQgVvpxwFgKfNrbJgdXoW0JjXTD72GkdnBfeHwOzzveh/LM/IrIa+0"
    })
    void anEncryptedPasswordIsDecryptedAndNeverPrinted(String algorithm, String encrypted) throws Exception {
        String xml = """
                <beans>
                  <bean id="settings" class="org.jasypt.encryption.pbe.config.EnvironmentStringPBEConfig">
                    <property name="algorithm" value="%s"/><property name="password" value="%s"/>
                  </bean>
                  <bean id="encryptor" class="org.jasypt.encryption.pbe.StandardPBEStringEncryptor">
                    <property name="config" ref="settings"/>
                  </bean>
                  <bean class="org.jasypt.spring4.properties.EncryptablePropertyPlaceholderConfigurer">
                    <constructor-arg ref="encryptor"/>
                    <property name="properties"><value>secret=ENC(%s)</value></property>
                  </bean>
                  <broker><plugins><simpleAuthenticationPlugin><users>
                    <authenticationUser username="sam" password="${secret}" groups="a"/>
                  </users></simpleAuthenticationPlugin></plugins></broker>
                </beans>
                """;
        Path file = write(xml.formatted(algorithm, "sesame", encrypted));

        assertThat(SampleFiles.load(file).security().users().get(0).password())
                .isEqualTo(new Password.Plain(new Secret("depot-secret")));
        assertThat(SampleFiles.check(file).toString())
                .contains("WAYBILL_SECRET_OF_LINE_13")
                .doesNotContain("depot-secret", "sesame");
        assertThatThrownBy(() -> SampleFiles.load(write(xml.formatted(algorithm, "wrong", encrypted))))
                .hasMessageContaining("${secret} is encrypted with Jasypt, and cannot be decrypted");
    }

    @Test
    void anEncryptedPropertyIsNeverTakenForItsValue() throws Exception {
        assertThatThrownBy(() -> SampleFiles.load(write("""
                        <beans>
                          <bean class="x.EncryptablePropertyPlaceholderConfigurer">
                            <property name="properties"><value>name=ENC(c2VjcmV0)</value></property>
                          </bean>
                          <broker brokerName="${name}"/>
                        </beans>
                        """))).hasMessageContaining("${name} is encrypted with Jasypt");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "<persistenceAdapter><kahaDB/></persistenceAdapter>",
                "<persistenceFactory><kahaDB/></persistenceFactory>",
                "<persistenceAdapter><mKahaDB directory='${activemq.conf}/depot'/></persistenceAdapter>"
            })
    void aKahaDbStoreIsPointedOutOnceItHoldsData(String store) throws Exception {
        Path kahaDb = Files.createDirectories(folder.resolve("depot/KahaDB"));
        Path file = write("<broker brokerName='depot' dataDirectory='${activemq.conf}'>" + store + "</broker>");
        assertThat(SampleFiles.load(file).warnings()).isEmpty();

        Files.createFile(kahaDb.resolve("db-7.log"));

        assertThat(SampleFiles.load(file).warnings())
                .singleElement()
                .asString()
                .contains("left as it is", "waybill migrate --from");
    }

    private Path write(String xml) throws Exception {
        return Files.writeString(folder.resolve("activemq.xml"), xml);
    }
}
