package io.waybill.support.broker;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The suite's two brokers with users. Each starts when a test first asks for it. */
public final class SecuredBrokers implements BeforeEachCallback {

    /** Root's, on the broker from waybill.yaml. Every other user's password is its name with {@code -secret} added. */
    public static final String ROOT_PASSWORD = "sesåme:1";

    private static final String ACTIVEMQ_XML = """
            <beans xmlns="http://www.springframework.org/schema/beans">
              <broker xmlns="http://activemq.apache.org/schema/core" useJmx="false" populateJMSXUserID="true">
                <plugins>
                  <jaasAuthenticationPlugin configuration="depot"/>
                  <authorizationPlugin><map><authorizationMap>
                    <authorizationEntries>
                      <authorizationEntry queue="&gt;" read="admins" write="admins" admin="admins"/>
                      <authorizationEntry topic="&gt;" read="admins" write="admins" admin="admins"/>
                      <authorizationEntry topic="ActiveMQ.Advisory.&gt;" read="*" write="*" admin="*"/>
                      <authorizationEntry queue="orders.&gt;" write="sales" admin="sales"/>
                      <authorizationEntry queue="orders.*.open" read="sales, audit"/>
                      <authorizationEntry queue="fixed.&gt;" read="sales" write="sales"/>
                      <authorizationEntry topic="prices.&gt;" read="audit" write="sales" admin="sales,audit"/>
                    </authorizationEntries>
                  </authorizationMap></map></authorizationPlugin>
                </plugins>
                <transportConnectors>
                  <transportConnector uri="tcp://127.0.0.1:0"/>
                  <transportConnector uri="stomp://127.0.0.1:0"/>
                </transportConnectors>
              </broker>
            </beans>
            """;

    private static final String LOGIN_CONFIG = """
            depot {
                org.apache.activemq.jaas.PropertiesLoginModule required
                    org.apache.activemq.jaas.properties.user="users.properties"
                    org.apache.activemq.jaas.properties.group="groups.properties";
            };
            """;

    /** Python's hashlib made the hash. */
    private static final String WAYBILL_YAML = """
            listeners: ["tcp://127.0.0.1:0", "stomp://127.0.0.1:0", "ws://127.0.0.1:0"]
            security:
              login-timeout: 10s
              users:
                - {name: root, password-hash: "$pbkdf2-sha256$1000$8PHy8/T19vf4.fr7/P3./w$BJCMM4.0cjbw4.7CtCpSDBgGo3/wFz5AEM55F8wE36M", groups: admins}
                - {name: sam, password: {file: sam.password}, groups: [sales]}
                - {name: ada, password: ada-secret, groups: [audit]}
              rights:
                - {queue: ">", read: admins, write: admins, admin: admins}
                - {topic: ">", read: admins, write: admins, admin: admins}
                - {queue: sales.>, read: [sales, audit], write: sales, admin: sales}
                - {topic: sales.>, read: sales, write: sales, admin: sales}
                - {queue: drop-box.>, write: sales}
                - {queue: review.>, read: audit, admin: audit}
                - {temporary: true, read: sales, write: sales, admin: sales}
            composites:
              - {queue: sales.copied, to: [sales.kept, vault.copies]}
            destinations:
              - {queue: ">", stall-after: 1h}
              - {queue: sales.failing, dead-letter: review.failed}
            """;

    @FunctionalInterface
    private interface Setup {
        BrokerFixture of(BrokerFixture fresh) throws IOException;
    }

    private ExtensionContext.Store suite;

    @Override
    public void beforeEach(ExtensionContext test) {
        suite = test.getRoot().getStore(ExtensionContext.Namespace.create(SecuredBrokers.class));
    }

    /** Waybill or ActiveMQ Classic, from the same files. */
    public BrokerFixture fromActiveMqXml() {
        return started(
                "xml",
                broker -> broker.file("login.config", LOGIN_CONFIG)
                        .file("users.properties", "root=root-secret\nsam=sam-secret\nada=ada-secret\n")
                        .file("groups.properties", "admins=root\nsales=sam\naudit=ada\n")
                        .activeMqXml(ACTIVEMQ_XML));
    }

    public BrokerFixture fromWaybillYaml() {
        return started(
                "yaml", broker -> broker.file("sam.password", "sam-secret\n").config(WAYBILL_YAML));
    }

    private BrokerFixture started(String name, Setup setup) {
        return suite.computeIfAbsent(
                name,
                key -> {
                    try {
                        return setup.of(new BrokerFixture()).start();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                BrokerFixture.class);
    }
}
