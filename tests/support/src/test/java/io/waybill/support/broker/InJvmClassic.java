package io.waybill.support.broker;

import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.JmsClient;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/** A real ActiveMQ Classic on KahaDB and loopback, inside the test's JVM. A restart keeps its folder and port. */
public final class InJvmClassic implements AutoCloseable {

    private static final int JOURNAL_FILE_BYTES = 4 << 20;

    private final String name;
    private final Path folder;
    private final Consumer<BrokerService> settings;
    private final List<JmsClient> clients = new CopyOnWriteArrayList<>();
    private BrokerService service;
    private int port;

    /** @param name must differ from that of any other that runs at the same time */
    public InJvmClassic(String name, Path folder, Consumer<BrokerService> settings) throws Exception {
        this.name = name;
        this.folder = folder;
        this.settings = settings;
        start();
    }

    public BrokerService service() {
        return service;
    }

    public int port() {
        return port;
    }

    /** Its connections are closed when this broker stops. */
    public ClientBuilder client() {
        return new ClientBuilder(port, clients::add);
    }

    public long depth(String queue) throws Exception {
        return service.getDestination(new ActiveMQQueue(queue))
                .getDestinationStatistics()
                .getMessages()
                .getCount();
    }

    public void restart() throws Exception {
        close();
        start();
    }

    @Override
    public void close() throws Exception {
        try {
            for (JmsClient client : clients) {
                client.close();
            }
        } finally {
            clients.clear();
            service.stop();
            service.waitUntilStopped();
        }
    }

    private void start() throws Exception {
        service = new BrokerService();
        service.setBrokerName(name);
        service.setUseJmx(false);
        service.setUseShutdownHook(false);
        service.setDataDirectoryFile(folder.toFile());
        ((KahaDBPersistenceAdapter) service.getPersistenceAdapter()).setJournalMaxFileLength(JOURNAL_FILE_BYTES);
        settings.accept(service);
        TransportConnector connector = service.addConnector("tcp://127.0.0.1:" + port);
        service.start();
        port = connector.getConnectUri().getPort();
    }
}
