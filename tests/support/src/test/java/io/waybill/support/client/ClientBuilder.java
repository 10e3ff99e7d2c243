package io.waybill.support.client;

import io.waybill.support.network.LinkProxy;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.ActiveMQXAConnectionFactory;

/** The settings of a stock client. Each {@link #connect()} opens another connection with them. */
public final class ClientBuilder {

    private final Consumer<JmsClient> onConnect;
    private final List<String> transportOptions = new ArrayList<>();
    // Shortens the client's pause after a rollback, which is a second by default.
    private final List<String> jmsOptions = new ArrayList<>(
            List.of("jms.redeliveryPolicy.initialRedeliveryDelay=0", "jms.redeliveryPolicy.redeliveryDelay=0"));
    private ClientVersion version = ClientVersion.V6_3_3;
    private List<Integer> ports;
    private int ackMode = Session.AUTO_ACKNOWLEDGE;
    private boolean failover;
    private String clientId;
    private String user;
    private String password;

    public ClientBuilder(int port, Consumer<JmsClient> onConnect) {
        this(List.of(port), onConnect);
    }

    /** Several ports need {@link #failover()}. */
    public ClientBuilder(List<Integer> ports, Consumer<JmsClient> onConnect) {
        this.ports = ports;
        this.onConnect = onConnect;
    }

    public ClientBuilder version(ClientVersion version) {
        this.version = version;
        return this;
    }

    /** Keep-alives are off on a link, so that what the broker says next is always an answer to the test. */
    public ClientBuilder via(LinkProxy link) {
        ports = List.of(link.port());
        return options("wireFormat.maxInactivityDuration=0");
    }

    public ClientBuilder failover() {
        failover = true;
        return this;
    }

    /** Adds options as they would stand in the URL, for the transport or (with {@code jms.}) for the connection. */
    public ClientBuilder options(String... options) {
        for (String option : options) {
            (option.startsWith("jms.") ? jmsOptions : transportOptions).add(option);
        }
        return this;
    }

    public ClientBuilder prefetch(int messages) {
        return options("jms.prefetchPolicy.all=" + messages);
    }

    public ClientBuilder maximumRedeliveries(int redeliveries) {
        return options("jms.redeliveryPolicy.maximumRedeliveries=" + redeliveries);
    }

    public ClientBuilder clientId(String clientId) {
        this.clientId = clientId;
        return this;
    }

    public ClientBuilder user(String user, String password) {
        this.user = user;
        this.password = password;
        return this;
    }

    public ClientBuilder ackMode(int ackMode) {
        this.ackMode = ackMode;
        return this;
    }

    public ClientBuilder transacted() {
        return ackMode(Session.SESSION_TRANSACTED);
    }

    public ClientBuilder clientAck() {
        return ackMode(Session.CLIENT_ACKNOWLEDGE);
    }

    public ClientBuilder individualAck() {
        return ackMode(ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE);
    }

    public JmsClient connect() throws JMSException {
        Connection connection = version.connectionFactory(url()).createConnection(user, password);
        try {
            if (clientId != null) {
                connection.setClientID(clientId);
            }
            connection.start();
        } catch (JMSException refused) {
            try (connection) {
                throw refused;
            }
        }
        JmsClient client = new JmsClient(connection, ackMode);
        onConnect.accept(client);
        return client;
    }

    /** With the 6.x client only. */
    public XaClient connectXa() throws JMSException {
        XAConnection connection = new ActiveMQXAConnectionFactory(url()).createXAConnection();
        connection.start();
        XASession session = connection.createXASession();
        JmsClient client = new JmsClient(connection, session);
        onConnect.accept(client);
        return new XaClient(client, session.getXAResource());
    }

    /** Connects, and consumes from the destination. */
    public TextReceiver consume(String destination) throws JMSException {
        return connect().consume(destination);
    }

    private String url() {
        List<String> addresses =
                ports.stream().map(port -> "tcp://127.0.0.1:" + port).toList();
        if (failover) {
            List<String> withOptions = addresses.stream()
                    .map(address -> address + query(transportOptions))
                    .toList();
            return "failover:(" + String.join(",", withOptions) + ")" + query(jmsOptions)
                    + "&initialReconnectDelay=1&maxReconnectDelay=100";
        }
        List<String> options = new ArrayList<>(transportOptions);
        options.addAll(jmsOptions);
        return addresses.get(0) + query(options);
    }

    private static String query(List<String> options) {
        return options.isEmpty() ? "" : "?" + String.join("&", options);
    }
}
