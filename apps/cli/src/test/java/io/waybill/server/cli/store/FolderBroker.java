package io.waybill.server.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.config.Flags;
import io.waybill.config.load.ConfigLoader;
import io.waybill.server.broker.Broker;
import io.waybill.server.cli.api.ApiClient;
import io.waybill.server.cli.api.ApiPath;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.ActiveMQConnectionFactory;

/** A broker in this JVM on a given folder, with the stock client and the command line's. */
final class FolderBroker implements AutoCloseable {

    static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Broker broker;
    private final List<Connection> connections = new ArrayList<>();

    FolderBroker(Path data, String yaml) throws Exception {
        Path file = Files.writeString(Files.createTempFile(data.getParent(), "waybill", ".yaml"), yaml);
        broker = Broker.start(ConfigLoader.load(List.of(file), Flags.onFreePorts(data)));
    }

    URI address(String scheme) {
        return broker.addresses().stream()
                .filter(each -> each.getScheme().equals(scheme))
                .findFirst()
                .orElseThrow();
    }

    ApiClient api() {
        return new ApiClient(address("http"));
    }

    Session session() throws JMSException {
        return connect().createSession();
    }

    synchronized Connection connect() throws JMSException {
        Connection connection = new ActiveMQConnectionFactory(address("tcp")).createConnection();
        connections.add(connection);
        connection.start();
        return connection;
    }

    /** Receives as many as the queue holds, and gives their bodies without padding. */
    List<String> drain(String queue) throws Exception {
        List<String> bodies = new ArrayList<>();
        int depth = api().get(ApiPath.to("queues", queue)).path("depth").asInt();
        try (Session session = session();
                MessageConsumer consumer = session.createConsumer(session.createQueue(queue))) {
            while (bodies.size() < depth) {
                Message message = consumer.receive(PATIENCE.toMillis());
                assertThat(message).as("message %d of %d", bodies.size(), depth).isNotNull();
                bodies.add(new String(message.getBody(byte[].class), UTF_8).trim());
            }
        }
        return bodies;
    }

    @Override
    public void close() throws JMSException {
        for (Connection connection : connections) {
            connection.close();
        }
        broker.close();
    }
}
