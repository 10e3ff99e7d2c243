package io.waybill.support.load;

import static java.util.stream.Collectors.joining;

import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.qpid.jms.JmsConnectionFactory;

/** A stock client's connection, with no option but {@code failover:}, over links of its own. */
final class ClientConnection {
    final String name;
    final LoadTarget target;
    final Map<BrokerFixture, LinkProxy> links = new LinkedHashMap<>();

    /** Null for Qpid JMS. */
    private final ClientVersion version;

    private final boolean xa;
    private final boolean durable;
    private volatile Connection connection;
    /** Since it was last seen to be served. */
    boolean wasCut;

    ClientConnection(String name, ClientVersion version, LoadTarget target, boolean xa, boolean durable)
            throws IOException {
        this.name = name + (version == null ? "-amqp" : "-v" + version.number());
        this.version = version;
        this.target = target;
        this.xa = xa;
        this.durable = durable;
        for (BrokerFixture process : target.processes().values()) {
            links.put(process, new LinkProxy(process.openWirePort()));
        }
    }

    /**
     * Qpid JMS 2.10 never returns if its link breaks while it declares a transaction anew after a reconnect, whatever the
     * broker does. So after a cut it is left alone until it has been served again.
     */
    boolean survives(LinkFault fault) {
        return !isAmqp() || (!wasCut && fault != LinkFault.CUT_TWICE);
    }

    boolean isAmqp() {
        return version == null;
    }

    /** Connects at the first call, and at the first after it has ended. */
    synchronized Connection get() throws JMSException {
        if (connection == null) {
            String url = links.values().stream()
                    .map(link -> (isAmqp() ? "amqp" : "tcp") + "://127.0.0.1:" + link.port())
                    .collect(joining(",", "failover:(", ")"));
            connection = xa
                    ? version.xaConnectionFactory(url).createXAConnection()
                    : (isAmqp() ? new JmsConnectionFactory(url) : version.connectionFactory(url)).createConnection();

            if (durable) {
                connection.setClientID(name);
            }
            connection.start();
        }
        return connection;
    }

    void sayGoodbye() throws JMSException {
        try {
            connection.close();
        } finally {
            breakOff();
        }
    }

    /** Needs no broker, and ends the calls that wait for one. */
    void breakOff() {
        Connection ending = connection;
        connection = null;
        if (ending != null) {
            if (isAmqp()) {
                // Qpid JMS cannot drop its socket, but it does not wait for a broker that it has lost.
                links.values().forEach(LinkProxy::refuseReconnects);
                links.values().forEach(LinkProxy::cut);
            } else {
                ClientVersion.breakOff(ending);
            }
            try {
                ending.close();
            } catch (JMSException cannotSayGoodbye) {
                // Its threads have ended all the same.
            }
        }
    }
}
