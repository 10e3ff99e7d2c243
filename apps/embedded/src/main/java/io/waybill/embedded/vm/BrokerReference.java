package io.waybill.embedded.vm;

import io.waybill.config.ConfigException;
import io.waybill.embedded.BrokerRegistry;
import io.waybill.embedded.EmbeddedBroker;
import io.waybill.server.broker.StartException;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;

/**
 * One connection's hold on its broker. As in ActiveMQ, a broker that a connection started stops with the last
 * {@code vm://} connection to it, and any other broker is left running.
 */
final class BrokerReference implements AutoCloseable {

    /** Its lock is held while a broker starts or stops, so that a name or a folder never has two. */
    private static final Map<EmbeddedBroker, Integer> CONNECTIONS = new HashMap<>();

    private final EmbeddedBroker broker;
    private boolean ended;

    private BrokerReference(EmbeddedBroker broker) {
        this.broker = broker;
    }

    static BrokerReference take(VmUrl url) throws IOException, InterruptedException {
        BrokerRegistry.await(url.name(), url.waitForStartMs());
        synchronized (CONNECTIONS) {
            EmbeddedBroker broker = BrokerRegistry.find(url.name()).orElse(null);
            if (broker == null) {
                broker = start(url);
                CONNECTIONS.put(broker, 0);
            }
            CONNECTIONS.computeIfPresent(broker, (unused, count) -> count + 1);
            return new BrokerReference(broker);
        }
    }

    private static EmbeddedBroker start(VmUrl url) throws IOException {
        if (!url.create()) {
            throw new IOException("Broker named '" + url.name() + "' does not exist.");
        }
        try {
            return EmbeddedBroker.start(BrokerUrl.options(url.name(), url.broker()));
        } catch (ConfigException | StartException e) {
            throw new IOException("Waybill did not start: " + e.getMessage(), e);
        }
    }

    URI address() {
        return broker.url("tcp");
    }

    @Override
    public void close() {
        synchronized (CONNECTIONS) {
            if (ended) {
                return;
            }
            ended = true;
            CONNECTIONS.computeIfPresent(broker, (unused, count) -> count - 1);
            if (CONNECTIONS.remove(broker, 0)) {
                broker.close();
            }
        }
    }
}
