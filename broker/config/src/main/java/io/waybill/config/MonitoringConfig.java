package io.waybill.config;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * What is offered to tools made for ActiveMQ, besides its HTTP pages.
 *
 * @param statistics whether requests to {@code ActiveMQ.Statistics.*} are answered
 * @param jmxAddress where to listen for remote JMX, unresolved; null for nowhere
 */
public record MonitoringConfig(
        boolean statistics,
        Registration registration,
        String jmxDomain,
        @Nullable InetSocketAddress jmxAddress) {

    /** When the MBeans are put into the JVM's own MBean server. */
    public enum Registration {
        /** Once something else, such as a JMX agent, has made that server. */
        ON_DEMAND,
        ALWAYS,
        NEVER
    }

    public static final MonitoringConfig DEFAULT =
            new MonitoringConfig(true, Registration.ON_DEMAND, "org.apache.activemq", null);
}
