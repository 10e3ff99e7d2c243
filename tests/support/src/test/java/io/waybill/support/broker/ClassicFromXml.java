package io.waybill.support.broker;

import java.nio.file.Path;
import org.apache.activemq.broker.BrokerFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;

/** ActiveMQ Classic from the very activemq.xml that Waybill gets, with the properties that its start script sets. */
public final class ClassicFromXml {

    private ClassicFromXml() {}

    public static void main(String[] args) throws Exception {
        Path file = Path.of(args[0]);
        System.setProperty(
                "java.security.auth.login.config",
                file.resolveSibling("login.config").toString());
        BrokerService broker = BrokerFactory.createBroker("xbean:" + file + "?validate=false");
        broker.start();
        StringBuilder ready = new StringBuilder("Classic ready");
        for (TransportConnector connector : broker.getTransportConnectors()) {
            ready.append(' ').append(connector.getUri().getScheme()).append("://127.0.0.1:");
            ready.append(connector.getConnectUri().getPort());
        }
        System.out.println(ready);
        broker.waitUntilStopped();
    }
}
