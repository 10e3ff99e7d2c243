package io.waybill.e2e.openwire;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.Messages;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.ServerSession;
import jakarta.jms.Session;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.BlobMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The stock client's less travelled ways to send and receive. */
class ClientApisIT extends EndToEnd {

    @Test
    void aBlobMessageCarriesItsAddress(@TempDir Path folder) throws Exception {
        Path drawing = Files.writeString(folder.resolve("drawing.txt"), "four wheels");
        JmsClient client = client().connect();
        BlobMessage sent = ((ActiveMQSession) client.session())
                .createBlobMessage(drawing.toUri().toURL());
        sent.setMimeType("text/plain");
        client.sender(queue).send(sent);

        BlobMessage received = (BlobMessage) consume(queue).next();

        assertThat(received.getMimeType()).isEqualTo("text/plain");
        try (InputStream content = received.getURL().openStream()) {
            assertThat(content).hasContent("four wheels");
        }
    }

    @Test
    void aJmsContextSendsAndReceives() {
        var factory = new ActiveMQConnectionFactory("tcp://127.0.0.1:" + broker().openWirePort());
        try (JMSContext context = factory.createContext()) {
            Queue orders = context.createQueue(queue);
            context.createProducer().setProperty("make", "Saab").send(orders, "9-5");

            assertThat(Messages.text(
                            context.createConsumer(orders, "make = 'Saab'").receive()))
                    .isEqualTo("9-5");
        }
    }

    /** This is how an application server feeds message-driven beans. */
    @Test
    void aConnectionConsumerDeliversAndAcknowledges() throws Exception {
        JmsClient server = client().connect();
        Session session = server.session();
        List<String> received = new CopyOnWriteArrayList<>();
        session.setMessageListener(message -> received.add(Messages.text(message)));
        ServerSession onlySession = new ServerSession() {
            @Override
            public Session getSession() {
                return session;
            }

            @Override
            public void start() {
                session.run();
            }
        };
        server.connection().createConnectionConsumer(server.destination(queue), null, () -> onlySession, 1);

        // With room for one message, the last comes only once those before it are acknowledged.
        sender(queue).send("a", "b", "c");

        await("three messages").untilAsserted(() -> assertThat(received).containsExactly("a", "b", "c"));
    }
}
