package io.waybill.e2e.flows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.support.EndToEnd;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The base of these tests. They share one broker, set up from the resources in {@code flows}, and each has its own flow. */
abstract class WithFlows extends EndToEnd {
    FlowBroker site;
    PartnerServer partner;

    @RegisterExtension
    final BeforeEachCallback share = test -> {
        ExtensionContext.Store suite = test.getRoot().getStore(ExtensionContext.Namespace.create(WithFlows.class));
        synchronized (WithFlows.class) {
            if (suite.get(BrokerFixture.class) == null) {
                suite.put(PartnerServer.class, new PartnerServer());
                suite.put(BrokerFixture.class, new BrokerFixture());
                start(
                        suite.get(BrokerFixture.class, BrokerFixture.class),
                        suite.get(PartnerServer.class, PartnerServer.class));
            }
        }
        partner = suite.get(PartnerServer.class, PartnerServer.class);
        site = new FlowBroker(suite.get(BrokerFixture.class, BrokerFixture.class));
        use(site.broker());
    };

    static String send(TextSender sender, String group, String text) throws JMSException {
        Message message = sender.grouped(group, text);
        sender.send(message);
        return message.getJMSMessageID();
    }

    private static void start(BrokerFixture broker, PartnerServer partner) throws IOException {
        FlowBroker site = new FlowBroker(broker);
        for (String file : List.of("http.yaml", "consumers.yaml", "folders.yaml", "mediations.yaml")) {
            site.write("flows/" + file, resource(file).replace("PARTNER", partner.url()));
        }
        site.write("lib/seda.jar", Files.readAllBytes(Path.of(System.getProperty("e2e.camelComponent"))));
        String shouting = UpperCaseMediation.class.getName().replace('.', '/') + ".class";
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(site.path("lib/shout.jar")));
                InputStream code = UpperCaseMediation.class.getResourceAsStream("/" + shouting)) {
            jar.putNextEntry(new JarEntry(shouting));
            code.transferTo(jar);
            jar.putNextEntry(new JarEntry("META-INF/services/io.waybill.Mediation"));
            jar.write(UpperCaseMediation.class.getName().getBytes(UTF_8));
        }
        broker.config(resource("waybill.yaml")).javaOptions("-Xmx128m").start();
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = WithFlows.class.getResourceAsStream("/flows/" + name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
