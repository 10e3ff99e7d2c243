package io.waybill.support.client;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.XAConnectionFactory;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;

/** The stock clients that must work unchanged. */
public enum ClientVersion {
    V6_3_3,
    V5_15_12,
    V5_8_0;

    /** Closes the socket of any version's connection with no goodbye, and ends its reconnects and waiting calls. */
    public static void breakOff(Connection connection) {
        Object stock = JavaxClient.unwrap(connection);
        try {
            Object transport = stock.getClass().getMethod("getTransport").invoke(stock);
            transport.getClass().getMethod("stop").invoke(transport);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot stop the transport of " + stock, e);
        }
    }

    /** Such as 6.3.3. */
    public String number() {
        return name().substring(1).replace('_', '.');
    }

    public ConnectionFactory connectionFactory(String url) {
        return this == V6_3_3
                ? new ActiveMQConnectionFactory(url)
                : (ConnectionFactory) JavaxClient.of(number()).factory(ActiveMQConnectionFactory.class, url);
    }

    public XAConnectionFactory xaConnectionFactory(String url) {
        return this == V6_3_3
                ? new ActiveMQXAConnectionFactory(url)
                : (XAConnectionFactory) JavaxClient.of(number()).factory(ActiveMQXAConnectionFactory.class, url);
    }
}
