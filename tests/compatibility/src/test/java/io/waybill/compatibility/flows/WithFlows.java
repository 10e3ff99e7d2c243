package io.waybill.compatibility.flows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.compatibility.fixture.Broker;
import io.waybill.compatibility.fixture.EndToEnd;
import io.waybill.compatibility.fixture.Sender;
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
    Site site;
    Partner partner;

    @RegisterExtension
    final BeforeEachCallback share = test -> {
        ExtensionContext.Store suite = test.getRoot().getStore(ExtensionContext.Namespace.create(WithFlows.class));
        synchronized (WithFlows.class) {
            if (suite.get(Broker.class) == null) {
                suite.put(Partner.class, new Partner());
                suite.put(Broker.class, new Broker());
                start(suite.get(Broker.class, Broker.class), suite.get(Partner.class, Partner.class));
            }
        }
        partner = suite.get(Partner.class, Partner.class);
        site = new Site(suite.get(Broker.class, Broker.class));
        use(site.broker());
    };

    static String send(Sender sender, String group, String text) throws JMSException {
        Message message = sender.grouped(group, text);
        sender.send(message);
        return message.getJMSMessageID();
    }

    private static void start(Broker broker, Partner partner) throws IOException {
        Site site = new Site(broker);
        for (String file : List.of("http.yaml", "consumers.yaml", "folders.yaml", "mediations.yaml")) {
            site.write("flows/" + file, resource(file).replace("PARTNER", partner.url()));
        }
        site.write("lib/seda.jar", Files.readAllBytes(Path.of(System.getProperty("compatibility.camelComponent"))));
        String shouting = Shouting.class.getName().replace('.', '/') + ".class";
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(site.path("lib/shout.jar")));
                InputStream code = Shouting.class.getResourceAsStream("/" + shouting)) {
            jar.putNextEntry(new JarEntry(shouting));
            code.transferTo(jar);
            jar.putNextEntry(new JarEntry("META-INF/services/io.waybill.Mediation"));
            jar.write(Shouting.class.getName().getBytes(UTF_8));
        }
        broker.config(resource("waybill.yaml")).javaOptions("-Xmx128m").start();
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = WithFlows.class.getResourceAsStream("/flows/" + name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
