package io.waybill.server.broker;

import io.waybill.config.MonitoringConfig;
import io.waybill.monitoring.Monitor;
import io.waybill.monitoring.MonitoredBroker;
import io.waybill.security.Security;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import org.jspecify.annotations.Nullable;

/** Offers a broker to tools made for ActiveMQ, as it is configured to. */
final class MonitoringRuntime implements AutoCloseable {

    final Monitor monitor;

    private final MonitoringConfig config;
    private @Nullable JmxPort port;

    /** Make it before clients are accepted, or an early statistics request would be stored as a message. */
    MonitoringRuntime(MonitoringConfig config, MonitoredBroker broker) {
        this.config = config;
        monitor = new Monitor(broker);
        if (config.statistics()) {
            monitor.answerStatistics();
        }
    }

    /** Call it once the broker is ready, since the work goes on in the background and would slow the start. */
    void registerMBeans() {
        switch (config.registration()) {
            case ALWAYS -> monitor.publishTo(ManagementFactory::getPlatformMBeanServer);
            case ON_DEMAND -> monitor.publishTo(MonitoringRuntime::platformServerIfInUse);
            case NEVER -> {}
        }
    }

    /** Returns the bound address of remote JMX, if there is to be one. */
    @Nullable
    InetSocketAddress openJmxPort(Security security) throws IOException {
        if (config.jmxAddress() == null) {
            return null;
        }
        MBeanServer own = MBeanServerFactory.newMBeanServer();
        monitor.publishTo(() -> own);
        port = JmxPort.open(config.jmxAddress(), own, security);
        return port.address();
    }

    @Override
    public void close() {
        if (port != null) {
            port.close();
        }
        monitor.close();
    }

    /** Making the JVM's server is the dear part of JMX. Every agent and exporter makes it, and nobody else needs it. */
    private static @Nullable MBeanServer platformServerIfInUse() {
        return MBeanServerFactory.findMBeanServer(null).isEmpty() ? null : ManagementFactory.getPlatformMBeanServer();
    }
}
