package io.waybill.server.demo;

import io.waybill.config.ConfigException;
import io.waybill.config.Flags;
import io.waybill.config.Protocol;
import io.waybill.config.load.ConfigLoader;
import io.waybill.server.broker.Broker;
import io.waybill.server.broker.StartException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A broker on free loopback ports, in a temporary folder that goes when it is closed. Any thread may close it. */
final class ThrowAwayBroker implements AutoCloseable {

    private final Path folder;
    private @Nullable Broker running;
    private int openwirePort;
    private boolean closed;

    ThrowAwayBroker() throws IOException {
        folder = Files.createTempDirectory("waybill-demo-");
    }

    /** Starts it, or stops it and starts it again with the same data and OpenWire port. Returns that address. */
    synchronized URI start() throws ConfigException, StartException {
        if (closed) {
            throw new IllegalStateException("The demo has ended");
        }
        stop();
        running = Broker.start(ConfigLoader.load(List.of(), new Flags(folder, null, openwirePort, 0, 0)));
        URI address = running.addresses().stream()
                .filter(each -> each.getScheme().equals(Protocol.OPENWIRE.scheme()))
                .findFirst()
                .orElseThrow();
        openwirePort = address.getPort();
        return address;
    }

    private void stop() {
        if (running != null) {
            running.close();
            running = null;
        }
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        stop();
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}
